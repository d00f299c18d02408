/** Presses a button of the inbox, and sends the decision without waiting out its time for undo. */
export async function decideNow(page, label) {
  await page.button(label).click();
  await sendNow(page);
}

export async function sendNow(page) {
  // On a slow machine its time may be up before the click.
  await page.locator(".held").evaluate((bar) => bar.querySelector("button:not(.primary)")?.click());
  await page.locator(".held > div").waitFor({ state: "detached" });
}
