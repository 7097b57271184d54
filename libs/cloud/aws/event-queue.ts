import { DeleteMessageBatchCommand, ReceiveMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import pLimit from 'p-limit';
import { chunk } from '#util/collections';
import type { AwsSession } from './session.ts';

/** The most that SQS gives or deletes in one call. */
const BATCH = 10;
const MOST = 1000;
const GATHER_MS = 2000;
const DELETES_AT_ONCE = 8;
/** Under the time after which the HTTP client gives up on a silent connection. */
const WAIT_SECONDS = 15;
/** How soon a message comes back when the process that received it has died. */
const HIDDEN_SECONDS = 15;

export interface QueueMessage {
  body: string;
  receipt: string;
}

/** An SQS queue. A message that is received and not removed comes back. */
export class EventQueue {
  readonly #client: SQSClient;

  constructor(
    session: AwsSession,
    private readonly url: string,
  ) {
    const config = session.clientConfig('sqs');
    const region = /\b[a-z]{2}(?:-[a-z]+)+-\d\b/.exec(new URL(url).hostname)?.[0] ?? config.region;
    this.#client = new SQSClient({ ...config, region, useQueueUrlAsEndpoint: !config.endpoint });
  }

  /**
   * Returns as soon as there is a message, or with none after some seconds. Where they come in numbers it goes on for a
   * moment, because storing a thousand costs little more than storing ten.
   */
  async receive(signal: AbortSignal): Promise<QueueMessage[]> {
    const messages = await this.receiveOnce(WAIT_SECONDS, signal);
    const until = performance.now() + GATHER_MS;
    for (let more = messages.length === BATCH; more && messages.length < MOST && performance.now() < until;) {
      const next = await this.receiveOnce(1, signal);
      messages.push(...next);
      more = next.length > 0;
    }
    return messages;
  }

  /** One that SQS fails to delete comes back, and is known as a repeat. */
  async remove(messages: QueueMessage[]): Promise<void> {
    await pLimit(DELETES_AT_ONCE).map(chunk(messages, BATCH), (batch) => {
      const Entries = batch.map(({ receipt }, index) => ({ Id: String(index), ReceiptHandle: receipt }));
      return this.#client.send(new DeleteMessageBatchCommand({ QueueUrl: this.url, Entries }));
    });
  }

  private async receiveOnce(WaitTimeSeconds: number, abortSignal: AbortSignal): Promise<QueueMessage[]> {
    const command = new ReceiveMessageCommand({
      QueueUrl: this.url,
      MaxNumberOfMessages: BATCH,
      WaitTimeSeconds,
      VisibilityTimeout: HIDDEN_SECONDS,
    });
    const { Messages = [] } = await this.#client.send(command, { abortSignal });
    return Messages.map(({ Body = '', ReceiptHandle = '' }) => ({ body: Body, receipt: ReceiptHandle }));
  }
}
