import pLimit from 'p-limit';
import { GrpcError } from '#engine/relay/grpc';
import type { ProviderProcess } from '#engine/relay/provider-process';

const UNAVAILABLE = 14;
const LOST = /^(ERR_HTTP2_|ECONNRESET$|EPIPE$)/;

export const CRASHED = 'The provider crashed while it read this type.';

type Work<Value> = (running: ProviderProcess) => Promise<Value>;

const isLost = (error: unknown): boolean =>
  error instanceof GrpcError
    ? error.status === UNAVAILABLE
    : LOST.test(String((error as { code?: unknown }).code));

/** A provider process that is started when it is needed, and again once it has died. */
class Slot {
  private running: Promise<ProviderProcess> | null = null;

  constructor(private readonly start: () => Promise<ProviderProcess>) {}

  /** Null where the process died. */
  async run<Value>(work: Work<Value>): Promise<{ value: Value } | null> {
    const mine = (this.running ??= this.start());
    const running = await mine;
    try {
      return { value: await work(running) };
    } catch (error) {
      if (!isLost(error)) throw error;
      if (this.running === mine) await this.stop();
      return null;
    }
  }

  async stop(): Promise<void> {
    const last = this.running?.catch(() => null);
    this.running = null;
    await (await last)?.stop();
  }
}

/**
 * One object that a provider cannot read can crash it, with every call that is under way. Those are made again one
 * at a time in a second process, so that only the call at fault fails.
 */
export class RestartingProvider {
  private readonly shared: Slot;
  private readonly alone: Slot;
  private readonly oneAtATime = pLimit(1);
  private readonly crashing = new Set<string>();

  constructor(start: () => Promise<ProviderProcess>) {
    this.shared = new Slot(start);
    this.alone = new Slot(start);
  }

  /** Once a call has crashed it, others of that `kind` fail untried. */
  async run<Value>(kind: string, work: Work<Value>): Promise<Value> {
    const inSlot = async (slot: Slot): Promise<{ value: Value } | null> =>
      this.crashing.has(kind) ? null : slot.run(work);
    const done =
      (await inSlot(this.shared)) ??
      (await this.oneAtATime(async () => {
        const again = await inSlot(this.alone);
        if (!again) this.crashing.add(kind);
        return again;
      }));
    if (!done) throw new Error(CRASHED);
    return done.value;
  }

  async stop(): Promise<void> {
    await Promise.all([this.shared.stop(), this.alone.stop()]);
  }
}
