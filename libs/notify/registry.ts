import type { Channel } from '#config/sections/notifications';
import { emailSender } from './email.ts';
import type { Sender } from './sender.ts';
import { slackBotSender } from './slack-bot.ts';
import { slackWebhookSender } from './slack-webhook.ts';
import { webhookSender } from './webhook.ts';

/** Reads the channel's secrets from the environment, and throws a `UserError` if one is missing. */
export function senderFor({ name, slack, webhook, email }: Channel): Sender {
  if (slack) return 'token' in slack ? slackBotSender(slack) : slackWebhookSender(slack);
  if (webhook) return webhookSender(webhook);
  if (email) return emailSender(email);
  throw new Error(`The channel "${name}" has no sender.`);
}

/** Whether a reply stays out of sight of those who do not follow its thread. */
export function hasThreads({ slack }: Channel): boolean {
  return slack !== undefined && 'token' in slack;
}
