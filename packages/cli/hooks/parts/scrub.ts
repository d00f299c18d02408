// What redacts a text. Building its patterns takes a few milliseconds.
export { hideSecretsOf, scrub } from "#core/text";
