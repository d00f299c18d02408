import { expect, test } from "vitest";
import { maskPersonal, scrub, scrubberFor } from "./personal.js";
import { withoutPrivateStrings } from "./private.js";

const FORMS = {
  EMAIL: [
    "ana@shop.example",
    "Ana.O'Neil+news@mail.shop.co.uk",
    "josé@correo.es",
    "ana%40shop.example",
    "ivan@почта.рф",
    "иван@почта.рф",
    "ivan@xn--80a1acny.xn--p1ai",
    "用户@例子.中国",
  ],
  PHONE: [
    "+1 415 555 0132",
    "+1 (415) 555-0132",
    "+14155550132",
    "+44 (0)20 7946 0958",
    "+49 30 901820",
    "+91-98765-43210",
    "(415) 555-0132",
    "(415)555-0199x12",
    "415-555-0132",
    "415.555.0132",
    "415 555 0132",
    "1-800-555-0199",
    "020 7946 0958",
    "07700 900123",
    "06 12 34 56 78",
    "415–555–2671",
    "415\u2011555\u20112671",
    "+33\u202f6\u202f12\u202f34\u202f56\u202f78",
    "(415)\u00a0555-0132",
  ],
  CARD: [
    "4111111111111111",
    "4111 1111 1111 1111",
    "5555-5555-5555-4444",
    "3782 822463 10005",
    "4111\u00a01111\u00a01111\u00a01111",
    "4111\u202f1111\u202f1111\u202f1111",
    "5555–5555–5555–4444",
    "4111 1111 1111 1111 123",
  ],
  IBAN: [
    "DE89 3704 0044 0532 0130 00",
    "GB82WEST12345698765432",
    "de89370400440532013000",
    "gb82 west 1234 5698 7654 32",
    "BE68\u00a05390\u00a00754\u00a07034",
  ],
};

test.each(Object.entries(FORMS).flatMap(([kind, forms]) => forms.map((form) => [form, kind])))(
  "masks %s",
  (form, kind) => {
    for (const frame of ["§", "It is §.", "Ana (§), and §: both", 'x="§"', String.raw`{"a":"b\n§\n"}`])
      expect(maskPersonal(frame.replaceAll("§", form))).toBe(frame.replaceAll("§", `[${kind}]`));
  },
);

test.each([
  ["Phone: 4155550132, or call me on 555-0132", "Phone: [PHONE], or call me on [PHONE]"],
  ["Pay be68 5390 0754 7034 from BE68 5390 0754 7034 next week", "Pay [IBAN] from [IBAN] next week"],
  ["Ana–415–555–2671–is\u00a0in", "Ana–[PHONE]–is\u00a0in"],
  ["请写给ana@shop.example谢谢，再看@README.md", "请写给[EMAIL]谢谢，再看@README.md"],
  ["4111 1111 1111 1111 12/29 415-555-0132", "[CARD] 12/29 [PHONE]"],
  [
    "https://shop.example/?to=ana@shop.example mailto:bo@shop.example",
    "https://shop.example/?to=[EMAIL] mailto:[EMAIL]",
  ],
  [
    "ssh-keygen -C ana@shop.example; ssh is down, so tell bo@shop.example",
    "ssh-keygen -C [EMAIL]; ssh is down, so tell [EMAIL]",
  ],
])("masks by what stands around it: %s", (text, masked) => {
  expect(maskPersonal(text)).toBe(masked);
});

test.each([
  "git clone git@github.com:acme/shop.git ssh://deploy@git.shop.example/x",
  "ssh -i key.pem -p 22 deploy@web.shop.example, root@web, me@10.0.0.1",
  "scp a.txt deploy@web.shop.example: && cp deploy@web.shop.example:/srv/a .",
  "pkg@1.2.3 @scope/pkg@2.0.0-beta.rc actions/checkout@v4.x icon@2x.png Bot <noreply@bot.example>",
  "v10.15.7, 1.0.0+20260313144700, 120.0.6099.1234, 192.168.100.200, 10.100.200.3000",
  "2026-03-31 09:15:00 +0100, 03-04-2026 1030, 01.02.2026, 2026-03-31T09:15:00.123+05:30",
  "1774948500 1774948500123 1774948500123456 20260331091500 0.4111111111111111",
  "order 4111111111111112, #4155550132, run 9876543210, ORD-415-555-0132",
  "41111111-1111-1111-8111-111111111111 a4111111111111111f 4111111111111111abc",
  "@@ -120,7 +120,9 @@\n+2026-03-31\n+1234.567891\n256 512 1024 2048, 1 234 567 890, +1 000 000",
  "DE00 3704 0044 0532 0130 00",
  "2019–2024, pages 100–200, 2026–03–31, 1\u202f234\u202f567\u202f890",
  "Use `<private>` tags, paste your <private key>, and return Key<Private> here.",
  "A stray </private> ends nothing.",
])("leaves alone: %s", (text) => {
  expect(scrub(text)).toBe(text);
});

test.each([
  ["a <private>b</private> c <PRIVATE>d\ne</Private>f", "a  c f"],
  ["a<private>b<private>c</private>d</private>e", "ae"],
  ["a<private>b<private>c</private>d", "a"],
  ['a <private why="health">b', "a "],
])("leaves out what is private: %j", (text, kept) => {
  expect(maskPersonal(text)).toBe(kept);
});

test("a hash is no IBAN, whatever its check digits", () => {
  const hashes = Array.from({ length: 97 }, (_, check) => `de${String(check).padStart(2, "0")}12345678ab90cdef`).join(
    ", ",
  );
  expect(maskPersonal(hashes)).toBe(hashes);
});

test("in a transcript, a tag that is never closed costs no later message", () => {
  const transcript = (first) => JSON.stringify([{ content: first }, { content: "Done." }]);
  expect(withoutPrivateStrings(transcript('Hi <private>"off" sick'))).toBe(transcript("Hi "));
});

test("scrub hides secrets too, and doesn't take a URL's password for an address", () => {
  const scrubbed = scrub("<private>x</private>ana@shop.example ran db://app:pw1@db.shop.example/x");
  expect([scrubbed, scrub(scrubbed)]).toEqual(Array(2).fill("[EMAIL] ran db://app:[REDACTED]@db.shop.example/x"));
});

test("what a rule names stays however it is written, and other details can be told apart", () => {
  const beside = scrubberFor("Name billing@acme.example, +1 415 555 0100, or someone @help.example.");
  const named = "Billing@acme.example (415) 555-0100 bo@help.example";
  expect(beside(`${named} ana@acme.example cy@shop.example`)).toBe(`${named} [EMAIL 1] [EMAIL 2]`);
  expect(beside("cy@shop.example")).toBe("[EMAIL 2]");
});

test("after a number sign, a card is masked and an order's number is not", () => {
  expect(maskPersonal("card #5555555555554444, order #415-555-0132")).toBe("card #[CARD], order #415-555-0132");
});
