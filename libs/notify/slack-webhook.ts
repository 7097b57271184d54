import type { SlackWebhookSettings } from '#config/sections/notifications';
import { expandUrl } from './address.ts';
import { HTTP_SCHEMES, JSON_TYPE, post } from './http.ts';
import type { Sender } from './sender.ts';
import { SLACK_SPACING_MS, slackPayload } from './slack-payload.ts';

export function slackWebhookSender({ webhookUrl }: SlackWebhookSettings): Sender {
  const url = expandUrl(webhookUrl, 'slack.webhookUrl', HTTP_SCHEMES);
  return {
    spacingMs: SLACK_SPACING_MS,
    async send(envelope) {
      await post('Slack', url, JSON_TYPE, JSON.stringify(slackPayload(envelope)));
      return { receipt: null };
    },
  };
}
