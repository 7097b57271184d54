import { z } from 'zod';
import { MASK } from '#formats/secrets/redactor';
import { tryOr } from '#util/errors';

export interface Diagnostic {
  severity: 'error' | 'warning';
  summary: string;
  detail: string;
  /** A resource's address, a file and line, or both. */
  place: string;
}

const Event = z.object({
  type: z.string(),
  '@message': z.string(),
  diagnostic: z
    .object({
      severity: z.enum(['error', 'warning']),
      summary: z.string(),
      detail: z.string().default(''),
      address: z.string().optional(),
      range: z.object({ filename: z.string(), start: z.object({ line: z.number() }) }).optional(),
    })
    .optional(),
});

/** The other events quote ids and outputs, which can be secret. */
const LOGGED_EVENT = /"type":\s*"(diagnostic|resource_drift|planned_change|change_summary)"/;

/** Reads the stream of `plan -json`. Code snippets are dropped, because they show values. */
export function readEvents(stream: string): { lines: string[]; diagnostics: Diagnostic[] } {
  const lines: string[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const line of stream.split('\n').filter((one) => LOGGED_EVENT.test(one))) {
    const event = tryOr(() => Event.parse(JSON.parse(line)), null);
    if (event?.diagnostic) {
      const { severity, summary, detail, address, range } = event.diagnostic;
      const place = [address, range && `${range.filename}:${range.start.line}`].filter(Boolean).join(', ');
      diagnostics.push({ severity, summary, detail: detail.trim(), place });
    } else if (event) lines.push(event['@message']);
  }
  return { lines, diagnostics };
}

/** Reads the errors that a command prints as text, again without their snippets. */
export function readErrors(text: string): Diagnostic[] {
  const plain = text.replaceAll(/^[╷│╵] ?/gm, '').trim();
  const blocks = plain
    .split(/^(?=(?:Error|Warning): )/m)
    .filter((block) => block && !block.startsWith('Warning: '));
  return blocks.map((block) => {
    const [first = '', ...rest] = block.split('\n');
    const [, file, line] = /^\s+on (.+) line (\d+)/m.exec(block) ?? [];
    const prose = rest.filter((one) => !/^\s+(on .+ line \d+|\d+:|[├│]|\(source code not)/.test(one));
    return {
      severity: 'error',
      summary: first.replace(/^Error: /, ''),
      detail: prose.join('\n').trim(),
      place: file === undefined ? '' : `${file}:${line}`,
    };
  });
}

/** Whether it points into a var file or a `TF_VAR_*` value. */
export function isInVariables({ place }: Diagnostic): boolean {
  return /\.tfvars(\.json)?:\d+$|<value for var\./.test(place);
}

export function describe(diagnostic: Diagnostic): string {
  const { summary, place } = diagnostic;
  // Nobody knows the secrets of values that cannot be parsed, and a syntax error can quote them.
  const mayQuote = isInVariables(diagnostic) && !summary.startsWith('Invalid value for');
  const detail = mayQuote ? diagnostic.detail.replaceAll(/".*"/g, `"${MASK}"`) : diagnostic.detail;
  return `${summary}${place && ` (${place})`}${detail && `: ${detail}`}`;
}
