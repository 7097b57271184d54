import { sha256 } from '#util/digest';
import type { Exchange, SessionNames } from './answers.ts';

/** One provider configuration, and what the engine read through it. Holds secrets. */
export interface Session {
  source: string;
  needsSchemaCall: boolean;
  ignoredNames: SessionNames;
  configure: Omit<Exchange, 'answer'>;
  reads: Exchange[];
}

export type TakeRead = (read: Exchange) => void;

/** Collects the calls of one plan. */
export class Recorder {
  /** Why replaying these reads would not show that the plan is unchanged. */
  blocker: string | null = null;
  /** The answers to all but reads, by the keys of `KnownAnswers`. */
  readonly planning = new Map<string, Buffer>();
  /** What the engine sent to have each object planned. */
  readonly planRequests: Buffer[] = [];
  /** What it sent to have each validated, which is before it applies `ignore_changes`. */
  readonly validateRequests: Buffer[] = [];
  /** All that the providers answered, for the secrets in it. */
  readonly answers: Buffer[] = [];
  private readonly configured = new Map<string, Omit<Session, 'reads'> & { reads: Map<string, Exchange> }>();

  constructor(private readonly ignoredNames: SessionNames) {}

  get reachedProvider(): boolean {
    return this.configured.size > 0;
  }

  /** Aliases with equal settings become one session, and a read that modules repeat is kept once. */
  open(opened: Omit<Session, 'reads' | 'ignoredNames'>): TakeRead {
    const key = `${opened.source} ${sha256(opened.configure.request)}`;
    const session = this.configured.get(key) ?? {
      ...opened,
      ignoredNames: this.ignoredNames,
      reads: new Map<string, Exchange>(),
    };
    this.configured.set(key, session);
    return (read) => {
      session.reads.set(`${read.method} ${sha256(Buffer.concat([read.request, read.answer]))}`, read);
    };
  }

  /** In the order configured, so that a provider comes after any that supplies its credentials. */
  sessions(): Session[] {
    return [...this.configured.values()].map((session) => ({
      ...session,
      reads: [...session.reads.values()],
    }));
  }
}
