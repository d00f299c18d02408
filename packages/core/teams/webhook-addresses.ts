import ipaddr from "ipaddr.js";
import { InputError } from "#core/base";

/** Not loopback, private, link-local, reserved, or an IPv4 address of those kinds inside an IPv6 one. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(ipaddr.parseCIDR("2000::/3")));
}

/** The host of a URL, if that is an IP address. */
export function addressIn({ hostname }: URL): string | undefined {
  const host = hostname.replace(/^\[|\]$/g, "");
  return ipaddr.isValid(host) ? host : undefined;
}

/** Refuses what can be seen to be private now. What a name resolves to is checked each time that it is called. */
export function checkPublicUrl(text: string): void {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== "https:" || url.username || url.password)
    throw new InputError("url must be an https address, with no user name or password.");
  const address = addressIn(url);
  const isPublic = address
    ? isPublicAddress(address)
    : !/^[^.]+\.?$|\.(?:localhost|local|internal)\.?$/.test(url.hostname);
  if (!isPublic) throw new InputError(`url must be a public address, and ${url.hostname} is not one.`);
}
