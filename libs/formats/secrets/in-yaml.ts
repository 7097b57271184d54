import { createRequire } from 'node:module';
import type * as Yaml from 'yaml';
import type { Json } from '../json.ts';
import { MASK, type RedactInner, type Span } from './mask.ts';
import { HINT, isMessage, isSecretCollection, isSecretField } from './names.ts';

const LOOKS_LIKE_YAML = /^[ \t]*(?:- |["']?[\w./-]+["']?:(?:[ \t]|\r?$))|^\s*[[{]/m;
const ESCAPED_OR_WRAPPED = /\\|\n[ \t]*\r*\n[ \t]+[A-Za-z\d+/]/;

let library: typeof Yaml | undefined;

/** The secrets of a text that is YAML, wholly or in part. The parser carries on past what is not. */
export function yamlSecrets(text: string, redact: RedactInner): Span[] {
  if (!LOOKS_LIKE_YAML.test(text) || !(HINT.test(text) || ESCAPED_OR_WRAPPED.test(text))) return [];
  // Few values get this far, and `explain` starts sooner without the library.
  const yaml = (library ??= createRequire(import.meta.url)('yaml') as typeof Yaml);
  const spans: Span[] = [];
  const anchors = new Map<string, Yaml.Scalar>();

  function replace(node: Yaml.Scalar, written: string): void {
    const [start = 0, end = 0] = node.range ?? [];
    spans.push({ start, end: start + text.slice(start, end).trimEnd().length, text: written });
  }

  function searchScalar(node: Yaml.Scalar): void {
    if (typeof node.value !== 'string' || node.value.length >= text.length) return;
    const source = text.slice(node.range?.[0], node.range?.[1]);
    // One line is read as text later, and a script that is no YAML passes for a folded value.
    if (node.type === 'PLAIN' && (!source.includes('\n') || /\n\S/.test(source))) return;
    const redacted = redact(node.value);
    if (redacted === node.value) return;
    const indent = /\n([ \t]+)\S/.exec(source)?.[1] ?? '  ';
    const isBlock = node.type === 'BLOCK_LITERAL';
    replace(node, isBlock ? `|\n${redacted.trimEnd().replaceAll(/^/gm, indent)}` : JSON.stringify(redacted));
  }

  function search(node: unknown, inCollection: boolean): void {
    if (yaml.isScalar(node)) return searchScalar(node);
    if (!yaml.isCollection(node)) return;
    const entries = node.items.map((item, index): [string | number, unknown] =>
      yaml.isPair(item) ? [String(item.key), item.value] : [index, item],
    );
    const target = (item: unknown): unknown => (yaml.isAlias(item) ? anchors.get(item.source) : item);
    const scalarOf = (item: unknown): Json => (yaml.isScalar(item) ? textOf(item) : null);
    const holder = yaml.isSeq(node)
      ? entries.map(([, item]) => scalarOf(item))
      : Object.fromEntries(
          entries.map(([key, item]) => [key, scalarOf(HINT.test(String(key)) ? target(item) : item)]),
        );
    for (const [step, item] of entries) {
      const isProse =
        /[\s=]/.test(String(step)) || isMessage(String(step), yaml.isScalar(item) ? String(item.value) : '');
      if (!isProse && isSecretField(holder, step, inCollection)) {
        const scalar = target(item) as Yaml.Scalar;
        replace(scalar, scalar.type === 'QUOTE_DOUBLE' ? `"${MASK}"` : MASK);
      } else search(item, inCollection || (!isProse && isSecretCollection(holder, step)));
    }
  }

  const options = { uniqueKeys: false, prettyErrors: false, logLevel: 'silent' } as const;
  // Line ends that were converted twice.
  const source = text.replaceAll(/\r(?=\r)/g, ' ');
  for (const document of yaml.parseAllDocuments(source, options)) {
    yaml.visit(document, {
      Scalar(_, node) {
        if (node.anchor) anchors.set(node.anchor, node);
      },
    });
    search(document.contents, false);
  }
  return spans;
}

/** A password of digits is a number to YAML. */
function textOf({ value, source }: Yaml.Scalar): Json {
  if (typeof value === 'number') return Math.abs(value) < 1000 ? null : (source ?? String(value));
  return typeof value === 'string' ? value : null;
}
