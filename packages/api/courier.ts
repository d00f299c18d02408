import { once } from "node:events";
import { type Courier, DarwinError, DeliveryRefusedError, retryAfter } from "#core/base";
import { isPublicAddress } from "#core/teams";
import { guardedRequest } from "#sources/web/guarded-request";

/** Standard Webhooks asks for 15 to 30 seconds. */
const TIME_LIMIT_MS = 20_000;

export function courierTo(isAllowed: (address: string) => boolean = isPublicAddress): Courier {
  return {
    async post(address, body, headers) {
      const url = new URL(address);
      const signal = AbortSignal.timeout(TIME_LIMIT_MS);
      const request = guardedRequest(url, isAllowed, { method: "POST", headers, signal });
      try {
        const [{ statusCode, headers: answered }] = await once(request.end(body), "response");
        if (statusCode < 200 || statusCode > 299)
          throw new DeliveryRefusedError(
            url.host,
            statusCode,
            retryAfter((name) => answered[name]),
          );
      } catch (error) {
        throw signal.aborted ? new DarwinError(`${url.host} gave no answer in ${TIME_LIMIT_MS / 1000} s.`) : error;
      } finally {
        request.on("error", () => {}).destroy();
      }
    },
  };
}
