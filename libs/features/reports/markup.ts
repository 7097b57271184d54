import escapeHtml from 'escape-html';
import { STYLE } from './theme.ts';

/** Text that is already HTML. */
export class Markup {
  constructor(readonly text: string) {}
}

type Content = Markup | string | number | null | undefined | false | Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(render).join('');
  return content || content === 0 ? escapeHtml(String(content)) : '';
}

/** A template that escapes whatever is put in it, unless that is `Markup`. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + render(contents[index])).join(''));
}

/** Without a path, or the dashboard's address, only the content. Among quiet text, colour alone does not show a link. */
export function link(
  content: Markup | string,
  path: string | null,
  base: string | null,
  look: 'link' | 'underlined' = 'link',
): Markup {
  return base === null || !path
    ? markup`${content}`
    : markup`<a href="${base + path}" style="${STYLE[look]}">${content}</a>`;
}
