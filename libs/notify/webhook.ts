import { createHmac } from 'node:crypto';
import type { WebhookSettings } from '#config/sections/notifications';
import { expandSetting, expandUrl } from './address.ts';
import { HTTP_SCHEMES, JSON_TYPE, post } from './http.ts';
import { SendError, type Envelope, type Sender } from './sender.ts';

const BASE64_SECRET = 'whsec_';

function payload({ message, report, dashboardUrl, createdAt }: Envelope): object {
  const { path, sections, ...rest } = message;
  return {
    type: ['report', 'test'].includes(message.kind) ? message.kind : `${message.kind}.${message.news}`,
    timestamp: createdAt.toISOString(),
    data: {
      ...rest,
      url: dashboardUrl + path,
      sections: sections.map((section) => ({
        ...section,
        path: undefined,
        url: dashboardUrl + section.path,
      })),
      report,
    },
  };
}

/** As the Standard Webhooks specification lays down, so that its libraries can verify it. */
export function signature(secret: string, id: string, timestamp: string, body: string): string {
  const key = secret.startsWith(BASE64_SECRET)
    ? Buffer.from(secret.slice(BASE64_SECRET.length), 'base64')
    : secret;
  return `v1,${createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64')}`;
}

export function webhookSender(settings: WebhookSettings): Sender {
  const url = expandUrl(settings.url, 'webhook.url', HTTP_SCHEMES);
  const secret = expandSetting(settings.secret);
  if (secret === '' || secret === BASE64_SECRET)
    throw new SendError('webhook.secret is empty, so anyone could forge the signature.');
  return {
    spacingMs: 0,
    async send(envelope) {
      const body = JSON.stringify(payload(envelope));
      const timestamp = String(Math.floor(Date.now() / 1000));
      const headers = {
        ...JSON_TYPE,
        'webhook-id': envelope.key,
        'webhook-timestamp': timestamp,
        'webhook-signature': signature(secret, envelope.key, timestamp, body),
      };
      await post('The webhook', url, headers, body);
      return { receipt: null };
    },
  };
}
