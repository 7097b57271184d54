export const MASK = '(sensitive)';

export interface Span {
  start: number;
  end: number;
  /** What takes its place; by default the mask. */
  text?: string;
}

/** Spans that overlap become one mask. */
export function replaceSpans(text: string, spans: Span[]): string {
  let result = '';
  let copied = 0;
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (span.start >= copied) result += text.slice(copied, span.start) + (span.text ?? MASK);
    copied = Math.max(copied, span.end);
  }
  return result + text.slice(copied);
}

/** Redacts a text that was found inside another, one layer down. */
export type RedactInner = (text: string) => string;

/** It names where the secret comes from, or is no value at all. */
const NO_VALUE =
  /^(["']?)(?:\$\{?[A-Z][A-Z_\d]*\}?|arn:\S+|true|false|null|\(sensitive\)|[=|>[{]|[|>][-+]|)\1[,;]?$/;

/** Keeps the quotes, so that the text around it still parses. */
export function masking(value: string, start: number): Span[] {
  if (NO_VALUE.test(value)) return [];
  const quote = /^(["']).*\1$/s.exec(value)?.[1] ?? '';
  return [{ start, end: start + value.length, text: quote + MASK + quote }];
}
