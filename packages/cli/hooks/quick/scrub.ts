// Loaded only when a reply is to be read, since building the patterns takes a few milliseconds.
export { hideSecretsOf, scrub } from "#core/text";
