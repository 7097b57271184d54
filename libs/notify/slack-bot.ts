import { z } from 'zod';
import type { SlackBotSettings } from '#config/sections/notifications';

import { expandSetting, expandUrl } from './address.ts';
import { HTTP_SCHEMES, JSON_TYPE, post } from './http.ts';
import { SendError, type Envelope, type Sender } from './sender.ts';
import { SLACK_SPACING_MS, slackPayload } from './slack-payload.ts';

const FORM_TYPE = { 'content-type': 'application/x-www-form-urlencoded' };

const Refusal = z.object({ ok: z.literal(false), error: z.string().regex(/^[a-z_]{1,60}$/) });
const Posted = z.object({ ts: z.string() });
const History = z.object({
  messages: z.array(Posted.extend({ metadata: z.object({ event_payload: z.looseObject({}) }).optional() })),
});

const REJECTIONS = /^(invalid_blocks|msg_too_long|msg_blocks_too_long|cannot_reply_to_message|no_text)/;
const ADVICE: Record<string, string> = {
  not_in_channel: 'Invite the bot to the channel.',
  channel_not_found: 'Check slack.channel, and invite the bot if the channel is private.',
  missing_scope: 'Give the token the chat:write scope.',
  invalid_auth: 'Check slack.token.',
  token_revoked: 'Check slack.token.',
};

/** The Web API reports most faults with a 200. */
function readAnswer<Answer>(text: string, shape: z.ZodType<Answer>): Answer {
  let answer: unknown;
  try {
    answer = JSON.parse(text);
    return shape.parse(answer);
  } catch {
    const error = Refusal.safeParse(answer).data?.error;
    if (!error) throw new SendError("The answer is not Slack's. Check slack.apiUrl.");
    const message = `Slack answered ${error}. ${ADVICE[error] ?? ''}`.trim();
    throw new SendError(message, { rejected: REJECTIONS.test(error) });
  }
}

export function slackBotSender(settings: SlackBotSettings): Sender {
  const api = expandUrl(settings.apiUrl, 'slack.apiUrl', HTTP_SCHEMES).href.replace(/\/$/, '');
  const authorization = `Bearer ${expandSetting(settings.token)}`;
  const channel = expandSetting(settings.channel);
  const call = (method: string, type: Record<string, string>, body: string): Promise<string> =>
    post('Slack', new URL(`${api}/${method}`), { ...type, authorization }, body);

  /** Works with a channel's id and a history scope. Without them, a repeat is better than a loss. */
  const findEarlier = async ({ key, createdAt, replyTo }: Envelope): Promise<string | undefined> => {
    const oldest = String(Math.floor(createdAt.getTime() / 1000) - 60);
    const query = new URLSearchParams({ channel, oldest, include_all_metadata: 'true' });
    if (replyTo) query.set('ts', replyTo);
    const text = await call(`conversations.${replyTo ? 'replies' : 'history'}`, FORM_TYPE, String(query));
    return readAnswer(text, History).messages.find(({ metadata }) => metadata?.event_payload.key === key)?.ts;
  };

  return {
    spacingMs: SLACK_SPACING_MS,
    async send(envelope) {
      const earlier = envelope.isRetry && (await findEarlier(envelope).catch(() => undefined));
      if (earlier) return { receipt: earlier };
      const { key, replyTo, message } = envelope;
      const body = {
        ...slackPayload(envelope),
        ...(replyTo && { thread_ts: replyTo, reply_broadcast: message.escalated }),
        channel,
        metadata: { event_type: 'driftline_alert', event_payload: { key } },
      };
      const text = await call('chat.postMessage', JSON_TYPE, JSON.stringify(body));
      return { receipt: readAnswer(text, Posted).ts };
    },
  };
}
