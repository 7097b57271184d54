import { diffArrays } from 'diff';

const CONTEXT_LINES = 3;
/** Past this many changed lines, both sides are shown whole, which takes no search. */
const MOST_EDITS = 1000;

export interface Line {
  sign: '-' | '+' | ' ' | '…';
  text: string;
}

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
  return [open, ...inner, close];
}

/** Both sides as lines, with documents laid out unless their layout is all that differs. */
export function sidesOf(before: unknown, after: unknown): [string[], string[]] {
  const laidOut: [string[], string[]] = [render(before, true), render(after, true)];
  return laidOut[0].join('\n') === laidOut[1].join('\n')
    ? [render(before, false), render(after, false)]
    : laidOut;
}

function folded(lines: Line[], first: boolean, last: boolean): Line[] {
  const [head, tail] = [first ? 0 : CONTEXT_LINES, last ? 0 : CONTEXT_LINES];
  const hidden = lines.length - head - tail;
  if (hidden <= CONTEXT_LINES * 2) return lines;
  return [
    ...lines.slice(0, head),
    { sign: '…', text: `${hidden} unchanged lines` },
    ...lines.slice(head + hidden),
  ];
}

export function lineDiff(before: string[], after: string[]): Line[] {
  const signed = (sign: Line['sign'], lines: string[]): Line[] => lines.map((text) => ({ sign, text }));
  const parts = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (!parts) return [...signed('-', before), ...signed('+', after)];
  return parts.flatMap(({ added, removed, value }, index) => {
    if (added || removed) return signed(added ? '+' : '-', value);
    return folded(signed(' ', value), index === 0, index === parts.length - 1);
  });
}
