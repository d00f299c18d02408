# An edit that wins in the sandbox first goes to half of new sessions.
canary:
  support: 50%
