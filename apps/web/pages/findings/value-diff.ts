import { diffArrays } from 'diff';

const CONTEXT_LINES = 3;
const SHORT_LIST_CHARACTERS = 30;
/** Past this many changed lines, both sides are shown whole, which takes no search. */
const MOST_EDITS = 1000;

/** Lines that both sides share, lines that differ, or a count of shared lines that are left out. */
export type Hunk = { same: string[] } | { before: string[]; after: string[] } | { hidden: number };

/** A string that holds a JSON document, such as a policy, as that document. */
function unpacked(value: unknown): unknown {
  if (typeof value !== 'string' || !/^\s*[[{]/.test(value)) return value;
  try {
    // Digits that a double would round are kept as written, so that no change in them is lost.
    return /[:,[]\s*-?[\d.]{16}/.test(value) ? value : JSON.parse(value);
  } catch {
    return value;
  }
}

function render(value: unknown, unpack: boolean): string[] {
  const own = unpack ? unpacked(value) : value;
  if (typeof own === 'string' && own.includes('\n')) return own.split('\n');
  if (typeof own !== 'object' || own === null) return [JSON.stringify(own ?? null)];
  const list = Array.isArray(own);
  const entries = list ? Object.entries(own) : Object.entries(own).toSorted(([a], [b]) => (a < b ? -1 : 1));
  const [open, close] = list ? ['[', ']'] : ['{', '}'];
  if (entries.length === 0) return [open + close];
  const inner = entries.flatMap(([key, child]) =>
    render(child, unpack).map((line, index) => `  ${index === 0 && !list ? `${key} = ` : ''}${line}`),
  );
  const oneLine = `[${inner.map((line) => line.trim()).join(', ')}]`;
  const short = list && inner.length === entries.length && oneLine.length <= SHORT_LIST_CHARACTERS;
  return short ? [oneLine] : [open, ...inner, close];
}

/** Both sides as lines, with documents laid out unless their layout is all that differs. */
function sidesOf(before: unknown, after: unknown): [string[], string[]] {
  const laidOut: [string[], string[]] = [render(before, true), render(after, true)];
  return laidOut[0].join('\n') === laidOut[1].join('\n')
    ? [render(before, false), render(after, false)]
    : laidOut;
}

function folded(lines: string[], first: boolean, last: boolean): Hunk[] {
  const [head, tail] = [first ? 0 : CONTEXT_LINES, last ? 0 : CONTEXT_LINES];
  const hidden = lines.length - head - tail;
  if (hidden <= CONTEXT_LINES * 2) return [{ same: lines }];
  return [{ same: lines.slice(0, head) }, { hidden }, { same: lines.slice(head + hidden) }];
}

/** How two values differ, line by line. Values of one line are shown whole, even if redaction made them alike. */
export function valueDiff(beforeValue: unknown, afterValue: unknown): Hunk[] {
  const [before, after] = sidesOf(beforeValue, afterValue);
  const parts =
    before.length > 1 && after.length > 1 && diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts || parts.length === 1) return [{ before, after }];
  return parts.flatMap(({ added, removed, value }, index): Hunk[] => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed) return [{ before: value, after: next?.added ? next.value : [] }];
    if (added) return previous?.removed ? [] : [{ before: [], after: value }];
    return folded(value, !previous, !next);
  });
}
