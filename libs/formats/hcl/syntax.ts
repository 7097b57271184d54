import type { Json } from '../json.ts';

/** How values are written at a place. `json-code` is JSON whose strings are templates. */
export type Notation = 'hcl' | 'json' | 'json-code' | 'yaml';

/** A part of a file that is parsed, and parsed again after an edit, on its own: one top-level block, or all of it. */
export interface Piece {
  file: string;
  /** Where it began in the file as it was read. */
  line: number;
  text: string;
  body: Body;
}

export interface Span {
  piece: Piece;
  start: number;
  end: number;
}

export interface Entry extends Span {
  key: Expression;
  value: Expression;
}

export type Form =
  | { kind: 'literal'; value: Json }
  | { kind: 'name'; name: string }
  | { kind: 'template'; parts: Expression[]; heredoc: boolean }
  | { kind: 'list'; items: Expression[] }
  | { kind: 'object'; entries: Entry[] }
  | { kind: 'index'; of: Expression; key: Expression }
  | { kind: 'call'; name: string; args: Expression[]; spread: boolean }
  | { kind: 'conditional'; test: Expression; yes: Expression; no: Expression }
  | {
      kind: 'for';
      names: string[];
      over: Expression;
      key: Expression | null;
      value: Expression;
      test: Expression | null;
    }
  /** Anything else, with the expressions inside it. */
  | { kind: 'other'; inner: Expression[] };

/** An operator is a call by its sign, and a splat is a `for`. */
export type Expression = Span & Form & { notation: Notation };

export interface Argument extends Span {
  name: string;
  value: Expression;
}

export interface Body {
  arguments: Argument[];
  blocks: Block[];
}

export interface Block extends Span, Body {
  type: string;
  labels: string[];
  /** The offset of its opening brace. */
  open: number;
  /** Its body, where that is written as JSON. */
  json?: Extract<Expression, { kind: 'object' }>;
}

export function textAt({ piece, start, end }: Span): string {
  return piece.text.slice(start, end);
}

export function lineAt({ piece, start }: Span): number {
  return piece.line + piece.text.slice(0, start).split('\n').length - 1;
}

export function argumentOf(body: Body | undefined, name: string): Expression | undefined {
  return body?.arguments.find((one) => one.name === name)?.value;
}

export function blocksIn(body: Body | undefined, type: string): Block[] {
  return body?.blocks.filter((block) => block.type === type) ?? [];
}
