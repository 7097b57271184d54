import type { Severity } from '#contracts/finding';
import { captionOf, type Message, type Section } from '#features/alerts/message';
import type { Panel } from '#features/slack/panel';
import type { Envelope } from './sender.ts';

/** Slack takes about one message a second in a channel. */
export const SLACK_SPACING_MS = 1050;

// Slack allows 150 characters in a header and 3,000 in a section, and refuses a total near 13,000.
const HEADER = 150;
const SECTION = 3000;
const CAPTION = 170;
const ALL_LINES = 4200;
const ALL_NEXT_STEPS = 1500;
const FOOTNOTE = 1200;
const NOTES = 600;
const MENTIONS = 20;

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };
const MARKS: Record<Severity, string> = { critical: '🚨', high: '🔴', medium: '🟠', low: '🟡', info: '🔵' };

/** One escaped line of at most `limit` characters. A long one loses its middle: addresses differ at the end. */
function fit(text: string, limit: number): string {
  const characters = Array.from(text.replaceAll(/\s+/g, ' '), (one) => ENTITIES[one] ?? one);
  const whole = characters.join('');
  if (whole.length <= limit) return whole;
  const half = (from: string[]): string[] => {
    let length = 0;
    return from.filter((one) => (length += one.length) < limit / 2);
  };
  return [...half(characters), '…', ...half(characters.toReversed()).toReversed()].join('');
}

const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });
/** Without `verbatim`, Slack makes a mention of a bare @channel. */
const markup = (text: string): object => ({ type: 'mrkdwn', text, verbatim: true });

/** mrkdwn has no escapes, so a word that it would take for emphasis or an emoji is set as code. */
function literal(text: string): string {
  return text.replaceAll('`', "'").replaceAll(/\S+/g, (word) => {
    const core = word.replace(/[.,:;]$/, '');
    return /[_*~:]/.test(core.replace(/^\d+:\d+$/, '')) ? `\`${core}\`${word.slice(core.length)}` : word;
  });
}

function link(url: string, label: string): string {
  return `<${fit(url, 300)}|${fit(label, HEADER)}>`;
}

function sectionBlocks(section: Section, share: number, base: string): object[] {
  const { title, lines, nextStep, path } = section;
  const caption = captionOf(section);
  const perLine = Math.floor(Math.min(SECTION, ALL_LINES * share) / lines.length) - '• \n'.length;
  const list = lines.map((line) => `• ${fit(literal(line), perLine)}`).join('\n');
  return [
    title && { type: 'section', text: markup(`*${link(base + path, title)}*`) },
    caption && { type: 'context', elements: [plain(fit(caption, CAPTION))] },
    // Slack documents line breaks only for mrkdwn.
    list && { type: 'section', text: markup(list) },
    nextStep && { type: 'section', text: plain(`Next: ${fit(nextStep, ALL_NEXT_STEPS * share)}`) },
  ].filter((block) => typeof block === 'object' && block !== null);
}

function markOf({ kind, news, severity }: Message): string {
  if (kind === 'report') return '📊';
  return news === 'resolved' ? '✅' : MARKS[severity];
}

function panelBlocks({ notes, link: page, buttons }: Panel, key: string, base: string): object[] {
  const elements = buttons.map(({ action, label }) => ({
    type: 'button',
    action_id: action,
    value: key,
    text: plain(label),
  }));
  return [
    ...(notes.length > 0
      ? [
          {
            type: 'context',
            elements: [
              plain(fit(notes.join(' '), NOTES)),
              ...(page ? [markup(link(base + page.path, page.label))] : []),
            ],
          },
        ]
      : []),
    ...(elements.length > 0 ? [{ type: 'actions', elements }] : []),
  ];
}

/** A plain answer to one person. */
export function slackAnswer(text: string): object {
  const escaped = fit(text, SECTION);
  return { text: escaped, blocks: [{ type: 'section', text: plain(escaped) }] };
}

export type SlackContent = Pick<Envelope, 'message' | 'dashboardUrl' | 'mentions' | 'panel'> & {
  key?: string;
};

export function slackPayload({
  message,
  dashboardUrl,
  mentions = [],
  panel,
  key = '',
}: SlackContent): object {
  const called = mentions
    .slice(0, MENTIONS)
    .map((group) => `<!subteam^${group}>`)
    .join(' ');
  const { kind, news, severity, title, sections, footnote, path } = message;
  const rating = kind === 'report' || news === 'resolved' ? '' : `Severity: ${severity} · `;
  return {
    text: fit(title, 2 * HEADER),
    mrkdwn: false,
    unfurl_links: false,
    blocks: [
      { type: 'header', text: plain(fit(`${markOf(message)} ${title}`, HEADER)) },
      ...(called ? [{ type: 'section', text: markup(called) }] : []),
      ...sections.flatMap((section) => sectionBlocks(section, 1 / sections.length, dashboardUrl)),
      ...(footnote ? [{ type: 'section', text: plain(fit(footnote, FOOTNOTE)) }] : []),
      { type: 'context', elements: [markup(rating + link(dashboardUrl + path, 'Open in Driftline'))] },
      ...(panel ? panelBlocks(panel, key, dashboardUrl) : []),
    ],
  };
}
