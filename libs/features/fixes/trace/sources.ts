import { align } from '#formats/hcl/align';
import { parseJsonCode } from '#formats/hcl/json-code';
import { emptyPiece, parseJsonAt, parsePieces } from '#formats/hcl/parse-syntax';
import type { Expression, Piece, Span } from '#formats/hcl/syntax';
import { parseYamlPiece } from '#formats/yaml/syntax';
import { groupBy } from '#util/collections';

/** The files that code may read, by their real paths. */
export interface Disk {
  /** With LF line ends and no byte order mark. Null where there is no such file. */
  read(file: string): string | null;
  list(folder: string): string[];
  realPath(file: string): string;
  /** Why a patch cannot change this file, or null. */
  whyFixed(file: string): string | null;
}

/** Replaces a span's text. */
export interface Edit extends Span {
  text: string;
}

const CODE = /\.(tf|tofu)$/;
const HCL = /\.(tf|tofu|tfvars|hcl)$/;
export const ANY_CODE = /\.(tf|tofu)(\.json)?$/;
const JSON_CODE = /\.(tf|tofu)\.json$/;
const documents = new WeakMap<Piece, Expression | null>();

/** Insertions at one offset keep their order. */
export function withEdits(text: string, edits: Edit[]): string {
  return edits
    .toReversed()
    .toSorted((left, right) => right.start - left.start)
    .reduce((rest, edit) => rest.slice(0, edit.start) + edit.text + rest.slice(edit.end), text);
}

/** Null for broken code. */
function parse(file: string, text: string, line = 1): Piece[] | null {
  if (HCL.test(file)) return parsePieces(file, text, { line, split: CODE.test(file) });
  const piece = JSON_CODE.test(file) ? parseJsonCode(file, text) : emptyPiece(file, text);
  return piece && [piece];
}

/** Parsed files, with the edits made so far. An edit gives new `Sources` and leaves these as they are. */
export class Sources {
  constructor(
    readonly disk: Disk,
    /** Lines that must stay out of a patch, and so are never realigned. */
    private readonly holdsSecret: (line: string) => boolean = () => false,
    private readonly read = new Map<string, Piece[]>(),
    private readonly edited: ReadonlyMap<string, Piece[]> = new Map(),
  ) {}

  /** A file that does not exist is one empty piece, so that it can be added to. */
  pieces(path: string): Piece[] {
    const file = this.disk.realPath(path);
    const known = this.edited.get(file) ?? this.read.get(file);
    if (known) return known;
    const text = this.disk.read(file) ?? '';
    const pieces = parse(file, text) ?? [emptyPiece(file, text)];
    this.read.set(file, pieces);
    return pieces;
  }

  /** What a JSON or YAML file holds. */
  document(file: string): Expression | null {
    const [piece] = this.pieces(file);
    if (!piece) return null;
    if (!documents.has(piece)) {
      const whole = { piece, start: 0, end: piece.text.length };
      documents.set(piece, /\.ya?ml$/.test(file) ? parseYamlPiece(piece) : parseJsonAt(whole));
    }
    return documents.get(piece) ?? null;
  }

  /** The names in a folder, new files included. */
  list(folder: string): string[] {
    const added = [...this.edited.keys()].flatMap((file) =>
      file.startsWith(`${folder}/`) && !file.includes('/', folder.length + 1)
        ? file.slice(folder.length + 1)
        : [],
    );
    return [...new Set([...this.disk.list(folder), ...added])].toSorted();
  }

  /** Null where the result would not be valid. */
  with(edits: Edit[]): Sources | null {
    const edited = new Map(this.edited);
    for (const [piece, own] of groupBy(edits, (edit) => edit.piece)) {
      const text = withEdits(piece.text, own);
      const { file, line } = piece;
      const parsed = parse(file, HCL.test(file) ? this.aligned(piece.text, text) : text, line);
      const pieces = edited.get(file) ?? this.pieces(file);
      if (!parsed || !pieces.includes(piece)) return null;
      edited.set(file, pieces.toSpliced(pieces.indexOf(piece), 1, ...parsed));
    }
    return new Sources(this.disk, this.holdsSecret, this.read, edited);
  }

  editedFiles(): string[] {
    return [...this.edited.keys()].toSorted();
  }

  textOf(file: string): string {
    return this.pieces(file)
      .map(({ text }) => text)
      .join('');
  }

  /** Code that was formatted stays formatted. Other code keeps its layout. */
  private aligned(before: string, after: string): string {
    if (align(before) !== before) return after;
    const lines = after.split('\n');
    const moved = align(after).split('\n');
    return moved
      .map((line, at) => (line !== lines[at] && this.holdsSecret(line) ? lines[at] : line))
      .join('\n');
  }
}
