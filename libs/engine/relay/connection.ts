import type { ServerHttp2Session } from 'node:http2';
import { messageOf } from '#util/errors';
import { typeOfRead } from './answers.ts';
import { kindOfCall } from './calls.ts';
import { answerCalls, GrpcError, UNIMPLEMENTED } from './grpc.ts';
import { keyOf, type KnownAnswers } from './known-answers.ts';
import { configurationOf, type Configuration, type ProviderPool } from './provider-pool.ts';
import type { ProviderPackage } from './provider-process.ts';
import type { Recorder, TakeRead } from './recorder.ts';
import { needsSchemaCall, type ProviderSchema } from './schema-cache.ts';

export interface RelayedProvider extends ProviderSchema {
  provider: ProviderPackage;
  pool: ProviderPool;
  answers: KnownAnswers;
  recorder: Recorder;
  /** Told when the engine did not get the answer that the provider itself would have given. */
  onTrouble(reason: string): void;
}

/** One connection of the engine, which takes it for a provider process of its own. */
export class Connection {
  private configuration: Configuration | null = null;
  private record: TakeRead | undefined;

  constructor(
    private readonly session: ServerHttp2Session,
    private readonly relayed: RelayedProvider,
  ) {
    answerCalls(session, (method) => {
      const handler = this.route(method);
      // Known answers too: an error of the engine's can quote any value that it was given.
      return async (request) => {
        const answer = await handler(request);
        if (answer !== relayed.schema && answer !== relayed.identities) relayed.recorder.answers.push(answer);
        return answer;
      };
    });
  }

  close(): void {
    this.session.destroy();
  }

  private route(method: string): (request: Buffer) => Promise<Buffer> {
    const { protocol, schema, identities, recorder } = this.relayed;
    switch (kindOfCall(protocol, method)) {
      case 'schema':
        return async () => schema;
      case 'identities':
        if (!identities) throw new GrpcError(UNIMPLEMENTED, 'The provider has no identity schemas');
        return async () => identities;
      case 'configure':
        return (request) => this.configure(method, request);
      case 'read':
        return (request) => this.read(method, request);
      case 'validate':
      case 'plan':
        return (request) => this.plan(method, request, () => this.forward(method, request));
      case 'ephemeral':
        return (request) => {
          recorder.blocker ??= `The ephemeral resource ${typeOfRead(request)} must be opened anew for each plan.`;
          return this.forward(method, request);
        };
      case 'other':
        return (request) => this.forward(method, request);
      case 'stop':
        // Other connections may share the process, which ends with the relay.
        return async () => Buffer.alloc(0);
      case undefined:
        // The engine manages without the plugin system's own services, such as its log stream.
        if (!method.startsWith('/plugin.')) this.relayed.onTrouble(`the relay refused the call ${method}`);
        throw new GrpcError(UNIMPLEMENTED, `Driftline only looks, and refuses ${method}`);
    }
  }

  private configure(method: string, request: Buffer): Promise<Buffer> {
    const { provider, schema, pool, recorder } = this.relayed;
    const configure = { method, request };
    const configuration = (this.configuration = configurationOf(configure));
    this.record = recorder.open({
      source: provider.source,
      needsSchemaCall: needsSchemaCall(schema),
      configure,
    });
    return this.plan(method, request, () => this.watch(pool.configure(configuration)));
  }

  private async read(method: string, request: Buffer): Promise<Buffer> {
    const { answers, recorder } = this.relayed;
    const answer = await answers.read(this.keyOf(method, request), method, () =>
      this.forward(method, request),
    );
    if (this.record) this.record({ method, request, answer });
    else recorder.blocker ??= `The engine read ${typeOfRead(request)} without configuring its provider.`;
    return answer;
  }

  private async plan(method: string, request: Buffer, ask: () => Promise<Buffer>): Promise<Buffer> {
    const key = this.keyOf(method, request);
    const answer = await this.relayed.answers.answer(key, method, ask);
    if (key !== null) this.relayed.recorder.planning.set(key, answer);
    if (method.endsWith('/PlanResourceChange')) this.relayed.recorder.planRequests.push(request);
    if (/\/ValidateResource(?:Type)?Config$/.test(method))
      this.relayed.recorder.validateRequests.push(request);
    return answer;
  }

  private keyOf(method: string, request: Buffer): string | null {
    const { provider } = this.relayed;
    return keyOf({ provider, configuration: this.configuration?.digest ?? '', method, request });
  }

  private forward(method: string, request: Buffer): Promise<Buffer> {
    return this.watch(this.relayed.pool.call(this.configuration, method, request));
  }

  private async watch(call: Promise<Buffer>): Promise<Buffer> {
    try {
      return await call;
    } catch (error) {
      const providersOwnAnswer = error instanceof GrpcError && error.status === UNIMPLEMENTED;
      if (!providersOwnAnswer && !this.session.destroyed) this.relayed.onTrouble(messageOf(error));
      throw error;
    }
  }
}
