import {
  Controller,
  Headers,
  RawBody,
  UnauthorizedException,
  type BeforeApplicationShutdown,
} from '@nestjs/common';
import pLimit from 'p-limit';
import pTimeout from 'p-timeout';
import { HCP_HOST } from '#config/sections/hcp';
import type { HcpSource } from '#config/sections/sources';
import { expandVariables } from '#config/variables';
import { dashboardUrl } from '#features/scheduling/context.job';
import { messageOf, UserError } from '#util/errors';
import { Route } from '../http/route.ts';
import { Runtime } from '../runtime/runtime.ts';

/** What HCP sends when the run task is created, to see that its address answers. */
const TEST_TOKEN = 'test-token';
const DRAIN_MS = 10_000;

@Controller('hooks/hcp')
export class RunTasksController implements BeforeApplicationShutdown {
  // Here and not on the queue, which would put the run's access token in the database.
  private readonly limit = pLimit(4);
  private readonly answering = new Set<Promise<void>>();

  constructor(private readonly runtime: Runtime) {}

  @Route('POST', '', 'public', {
    summary: 'Take a signed run task from HCP Terraform, and call back with the gate',
  })
  async receive(
    @RawBody() body = Buffer.alloc(0),
    @Headers('x-tfc-task-signature') signature = '',
  ): Promise<void> {
    const { isSignedWith, RunTask } = await import('#cloud/hcp/run-task');
    const signers = this.runtime.config.sources.filter(
      (source): source is HcpSource =>
        'hcp' in source &&
        source.runTask !== undefined &&
        isSignedWith(expandVariables(source.runTask.hmacKey), body, signature),
    );
    if (signers.length === 0) throw new UnauthorizedException('The signature matches no runTask.hmacKey.');
    const payload = JSON.parse(body.toString()) as { access_token?: unknown } | null;
    if (payload?.access_token === TEST_TOKEN) return;
    const task = RunTask.safeParse(payload).data;
    const source = signers.find(
      ({ hcp, hostname = HCP_HOST }) =>
        hcp.toLowerCase() === task?.organization_name.toLowerCase() &&
        URL.parse(task.task_result_callback_url)?.origin === new URL(`https://${hostname}`).origin,
    );
    if (!task || !source)
      throw new UserError('This is not a run task of a configured organization and host.');

    const { answerRunTask } = await import('#features/scans/hcp-run-task.job');
    const { db, config, dataDir, log, port, stopping } = this.runtime;
    const context = {
      db,
      config,
      dataDir,
      log,
      dashboardUrl: dashboardUrl(config, port),
      signal: stopping.signal,
    };
    const answer = this.limit(() => answerRunTask(context, source, task))
      .catch((error: unknown) =>
        log.error({ run: task.run_id, error: messageOf(error) }, 'A run task was not answered'),
      )
      .finally(() => this.answering.delete(answer));
    this.answering.add(answer);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await pTimeout(Promise.all(this.answering), { milliseconds: DRAIN_MS, message: false });
  }
}
