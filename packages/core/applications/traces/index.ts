// Stores applications' traces, within each team's sampling rate, storage limit and retention.

export {};
