// Prints the milliseconds from asking for a report until its findings have been drawn.

import { VIEWPORT, launchChromium, settle, urlOf } from "./support.mjs";

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: VIEWPORT });
  const started = performance.now();
  await page.goto(urlOf(process.argv[2]));
  await page.locator(".finding").first().waitFor();
  await settle(page);
  console.log(performance.now() - started);
} finally {
  await browser.close();
}
