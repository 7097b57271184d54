import { sha256 } from '#util/digest';
import type { RunOptions } from '../process.ts';
import { reportsError, schemaCallPath } from './calls.ts';
import { startProvider, type ProviderPackage, type ProviderProcess } from './provider-process.ts';
import { needsSchemaCall, type ProviderSchema } from './schema-cache.ts';

export interface Configuration {
  method: string;
  request: Buffer;
  digest: string;
}

export function configurationOf(configure: { method: string; request: Buffer }): Configuration {
  return { ...configure, digest: sha256(configure.request) };
}

interface Configured {
  running: ProviderProcess;
  answer: Buffer;
}

/**
 * One provider's processes for one plan: one for each configuration, started when a call needs it. The engine
 * also connects just to validate, and never hangs up, so the first process serves all those connections too.
 */
export class ProviderPool {
  private readonly started: Promise<ProviderProcess>[] = [];
  private readonly configured = new Map<string, Promise<Configured>>();
  private closed = false;

  constructor(
    private readonly provider: ProviderPackage,
    private readonly schema: ProviderSchema,
    private readonly launch: RunOptions,
  ) {}

  async configure(configuration: Configuration): Promise<Buffer> {
    return (await this.processFor(configuration)).answer;
  }

  async call(configuration: Configuration | null, method: string, request: Buffer): Promise<Buffer> {
    if (!configuration) return (await this.first()).call(method, request);
    const { running, answer } = await this.processFor(configuration);
    // The engine goes on only after a configuration was accepted, so it was given an earlier answer.
    if (reportsError(configuration.method, answer))
      throw new Error(`${this.provider.source} refused a configuration that it had accepted`);
    return running.call(method, request);
  }

  async close(): Promise<void> {
    this.closed = true;
    // A failed start has cleaned up after itself, and its caller has been told.
    await Promise.allSettled(this.started.map(async (starting) => (await starting).stop()));
  }

  private first(): Promise<ProviderProcess> {
    return this.started[0] ?? this.start();
  }

  private processFor({ method, request, digest }: Configuration): Promise<Configured> {
    const configured =
      this.configured.get(digest) ??
      (this.configured.size === 0 ? this.first() : this.start()).then(async (running) => ({
        running,
        answer: await running.call(method, request),
      }));
    this.configured.set(digest, configured);
    return configured;
  }

  private start(): Promise<ProviderProcess> {
    if (this.closed) return Promise.reject(new Error('The relay has closed'));
    const starting = startProvider(this.provider, this.launch).then((running) => this.prepare(running));
    this.started.push(starting);
    return starting;
  }

  private async prepare(running: ProviderProcess): Promise<ProviderProcess> {
    const { protocol, schema } = this.schema;
    try {
      if (needsSchemaCall(schema)) await running.call(schemaCallPath(protocol), Buffer.alloc(0));
      return running;
    } catch (error) {
      await running.stop();
      throw error;
    }
  }
}
