import axe from 'axe-core';
import { execa } from 'execa';
import { chromium, type Browser, type BrowserContextOptions, type Locator, type Page } from 'playwright-core';
import { expect } from 'vitest';
import { eventually } from './lab.ts';

const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];
const PATIENCE_MS = 120_000;

/** Starts the chromium on PATH, or the browser that `CHROMIUM` names. */
export async function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? (await execa('which', ['chromium'])).stdout;
  return chromium.launch({ executablePath, args: QUIET });
}

/** A page in a profile of its own. `faults` collects uncaught errors, policy violations and requests to other hosts. */
export async function openPage(browser: Browser, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    locale: 'en-GB',
    reducedMotion: 'reduce',
    ...options,
  });
  page.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()),
  );
  page.on(
    'request',
    (request) =>
      /^http(?!:\/\/127\.0\.0\.1:)/.test(request.url()) && faults.push(`Asked for ${request.url()}`),
  );
  return { page, faults };
}

/** Empties `faults`, so that each fails only the test in which it arose. */
export function expectNoFaults(faults: string[]) {
  expect(faults.splice(0)).toEqual([]);
}

/** Waits until the page has its title and nothing on it is still loading. */
export async function settled(page: Page) {
  await page.waitForFunction(
    () => document.querySelector('h1') && !document.querySelector('[aria-busy=true]'),
  );
}

/** What axe calls serious or critical on the page as it is now. */
export async function accessibilityFaults(page: Page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ['violations'], preload: false })`,
  );
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
}

/** Waits until `scope` shows each of `texts`, and fails with what it shows instead. */
export function expectText(scope: Locator, ...texts: (string | RegExp)[]) {
  return eventually(async () => {
    const shown = (await scope.allInnerTexts()).join(' ').replaceAll(/\s+/g, ' ');
    for (const text of texts) expect(shown).toMatch(text);
  }, PATIENCE_MS / 1000);
}

export const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export function goToSection(page: Page, name: string) {
  return page.getByRole('navigation', { name: 'Sections' }).getByRole('link', { name }).click();
}

/** Fills the open dialog's fields by their labels, and presses its button. */
export async function submitDialog(page: Page, button: string, fields: Record<string, string> = {}) {
  const dialog = page.getByRole('dialog');
  for (const [name, value] of Object.entries(fields)) await dialog.getByRole('textbox', { name }).fill(value);
  await dialog.getByRole('button', { name: button, exact: true }).click();
}
