// Which version of a skill each session gets, and the test that compares two versions on live sessions.

export {};
