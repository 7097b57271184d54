import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import type { SlackBotSettings } from '#config/sections/notifications';
import { dashboardUrl } from '#features/scheduling/context.job';
import { answerClick } from '#features/slack/click.job';
import { slackBot } from '#notify/slack-bot';
import type { Click } from '#notify/slack-socket';
import { listenToQueue } from '#features/events/queue.job';
import { serves } from '#features/scheduling/assign';
import { Runtime } from '../runtime/runtime.ts';

type Listen = (signal: AbortSignal) => Promise<void>;

/** Keeps a connection open to each Slack app in the configuration, and to each event queue that this worker serves. */
@Injectable()
export class Listeners implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly open = new Map<unknown, AbortController>();
  private ended: Promise<unknown> = Promise.resolve();
  /** One at a time, because a click holds two of the database's connections. */
  private readonly inOrder = pLimit(1);

  constructor(private readonly runtime: Runtime) {}

  onApplicationBootstrap(): void {
    this.keep(this.wanted());
    this.runtime.onConfigChange(() => this.keep(this.wanted()));
  }

  async onModuleDestroy(): Promise<void> {
    this.keep(new Map());
    await Promise.all([this.ended, this.inOrder(() => {})]);
  }

  /** A Slack app stays connected through an edit that leaves it alone. A queue starts again with the new accounts. */
  private wanted(): Map<unknown, Listen> {
    const { db, config, log, accounts } = this.runtime;
    const wanted = new Map<unknown, Listen>();
    for (const { slack } of config.notifications)
      if (slack && 'token' in slack && slack.appToken)
        wanted.set(JSON.stringify([slack.apiUrl, slack.appToken, slack.token]), (signal) =>
          this.listenToSlack(slack, signal),
        );
    for (const { sqs } of config.events)
      if (sqs && serves({ accounts }, sqs.account ?? null))
        wanted.set(sqs, (signal) => listenToQueue({ db, config, log, signal }, sqs));
    return wanted;
  }

  private keep(wanted: Map<unknown, Listen>): void {
    for (const [key, connection] of this.open) {
      if (wanted.delete(key)) continue;
      connection.abort();
      this.open.delete(key);
    }
    for (const [key, listen] of wanted) {
      const connection = new AbortController();
      this.open.set(key, connection);
      this.ended = Promise.all([this.ended, listen(connection.signal)]);
    }
  }

  private async listenToSlack(settings: SlackBotSettings, signal: AbortSignal): Promise<void> {
    const { listenForClicks } = await import('#notify/slack-socket');
    const onClick = (click: Click): void => void this.inOrder(() => this.answer(settings, click));
    void listenForClicks(settings, { onClick, log: this.runtime.log, signal });
  }

  private async answer(settings: SlackBotSettings, click: Click): Promise<void> {
    const { db, config, log, port } = this.runtime;
    try {
      await answerClick(
        { db, config, log, dashboardUrl: dashboardUrl(config, port) },
        slackBot(settings),
        click,
      );
    } catch (error) {
      log.warn({ err: error }, 'A click in Slack was not answered');
    }
  }
}
