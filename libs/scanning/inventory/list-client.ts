import { decode, encode } from '@msgpack/msgpack';
import type { RunOptions } from '#engine/process';
import { callPath, errorIn, schemaCallPath } from '#engine/relay/calls';
import { startProvider, type ProviderPackage, type ProviderProcess } from '#engine/relay/provider-process';
import { needsSchemaCall, type ProviderSchema } from '#engine/relay/schema-cache';
import { fieldAt, messageOfFields } from '#engine/relay/wire';
import type { Values } from '#features/inventory/objects';
import { messageOf } from '#util/errors';
import { shaped, type ListSchema } from './list-schema.ts';
import { RestartingProvider } from './restarting.ts';

/** A provider stops at the limit without a word, and takes none for zero. */
const NO_LIMIT = 2 ** 31 - 1;
/** Providers refuse some features to an engine older than this. */
const ENGINE_VERSION = '1.14.0';

export interface ListResult {
  displayName: string;
  identity: Values;
  /** Null unless asked for. May hold secrets. */
  resource: Values | null;
}

export interface ListAnswer {
  results: ListResult[];
  /** With an error, the results are only some of what exists. Not yet redacted. */
  error: string | null;
}

const packed = (values: Values): Uint8Array => messageOfFields({ 1: encode(values) });

function unpacked(value: Buffer | undefined): Values | null {
  const bytes = fieldAt(value, 1);
  return bytes ? (decode(bytes) as Values | null) : null;
}

function errorText(answer: Buffer, diagnostics: number): string | null {
  const error = errorIn(answer, diagnostics);
  return error && [error.summary, error.detail].filter(Boolean).join(': ');
}

function checked(answer: Buffer, diagnostics: number): Buffer {
  const error = errorText(answer, diagnostics);
  if (error !== null) throw new Error(error);
  return answer;
}

async function startConfigured(
  provider: ProviderPackage & ProviderSchema,
  settings: Values,
  launch: RunOptions,
): Promise<ProviderProcess> {
  const running = await startProvider(provider, launch);
  try {
    const { protocol } = running;
    if (needsSchemaCall(provider.schema)) await running.call(schemaCallPath(protocol), Buffer.alloc(0));
    const request = messageOfFields({ 1: ENGINE_VERSION, 2: packed(settings) });
    checked(
      await running.call(callPath(protocol, protocol === 5 ? 'Configure' : 'ConfigureProvider'), request),
      1,
    );
    return running;
  } catch (error) {
    await running.stop();
    throw error;
  }
}

/** A configured provider, asked what `terraform query` would ask. It has no call that writes. */
export class ListClient {
  private constructor(
    private readonly provider: RestartingProvider,
    readonly schema: ListSchema,
  ) {}

  static async start(
    provider: ProviderPackage & ProviderSchema,
    schema: ListSchema,
    settings: Values,
    launch: RunOptions,
  ): Promise<ListClient> {
    const restarting = new RestartingProvider(() =>
      startConfigured(provider, shaped(schema.provider, settings), launch),
    );
    // Settings that the provider refuses fail here, and not in every list.
    await restarting.run('start', async () => {});
    return new ListClient(restarting, schema);
  }

  async list(type: string, settings: Values, withResources: boolean): Promise<ListAnswer> {
    const config = shaped(this.schema.lists.get(type)?.config ?? {}, settings);
    const request = messageOfFields({ 1: type, 2: packed(config), 3: Number(withResources), 4: NO_LIMIT });
    const answer: ListAnswer = { results: [], error: null };
    const events = await this.provider
      .run(`ListResource ${type} ${withResources}`, (running) =>
        running.stream(callPath(running.protocol, 'ListResource'), request),
      )
      .catch((error: unknown) => {
        answer.error = messageOf(error);
        return [];
      });
    for (const event of events) {
      const error = errorText(event, 4);
      const identity = unpacked(fieldAt(event, 1, 1));
      answer.error ??= error;
      if (error !== null || !identity) continue;
      const displayName = String(fieldAt(event, 2) ?? '');
      answer.results.push({ displayName, identity, resource: unpacked(fieldAt(event, 3)) });
    }
    return answer;
  }

  /** One object, as an import would read it. Null where it is gone. */
  async readByIdentity(type: string, identity: Values): Promise<Values | null> {
    const imported = fieldAt(
      await this.call('ImportResourceState', type, { 4: messageOfFields({ 1: packed(identity) }) }),
      1,
    );
    if (!imported) return null;
    const [state, kept, known] = [2, 3, 4].map((number) => fieldAt(imported, number));
    return this.read(type, { 2: state, 3: kept, 6: known });
  }

  /** The same from a few attributes, as a plan would read it. */
  readByAttributes(type: string, attributes: Values): Promise<Values | null> {
    return this.read(type, {
      2: packed(shaped(this.schema.lists.get(type)?.resource() ?? {}, attributes)),
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.provider.stop();
  }

  private async read(type: string, request: Parameters<typeof messageOfFields>[0]): Promise<Values | null> {
    return unpacked(fieldAt(await this.call('ReadResource', type, request), 1));
  }

  private async call(
    name: string,
    type: string,
    request: Parameters<typeof messageOfFields>[0],
  ): Promise<Buffer> {
    const answer = await this.provider.run(`${name} ${type}`, (running) =>
      running.call(callPath(running.protocol, name), messageOfFields({ 1: type, ...request })),
    );
    return checked(answer, 2);
  }
}
