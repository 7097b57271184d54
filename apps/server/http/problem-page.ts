import escapeHtml from 'escape-html';
import type { Problem } from '#contracts/system';

/** For a person whose browser meets an error outside the dashboard, as when single sign-on refuses them. */
export function problemPage({ title, detail }: Problem, styleNonce: string): string {
  return `<!doctype html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>${escapeHtml(title)} · Driftline</title>
<style nonce="${styleNonce}">body { max-width: 32rem; margin: 20vh auto; padding: 0 1rem; font: 15px/1.5 system-ui, sans-serif }</style>
<main>
<h1>${escapeHtml(title)}</h1>
<p>${escapeHtml(detail)}</p>
<p><a href="/">Back to Driftline</a></p>
</main>
</html>
`;
}
