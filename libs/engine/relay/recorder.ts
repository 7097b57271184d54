import { sha256 } from '#system/digest';
import { answerDigest, typeOfRead } from './answers.ts';

export interface Exchange {
  method: string;
  request: Buffer;
  /** Of the answer. */
  digest: string;
}

/** One provider configuration, and what the engine read through it. Holds secrets. */
export interface Session {
  source: string;
  needsSchemaCall: boolean;
  configure: Omit<Exchange, 'digest'>;
  reads: Exchange[];
}

/** Collects the reads of all the plans of one scan, each once. */
export class Recorder {
  /** Why replaying these reads would not show that a plan is unchanged. */
  blocker: string | null = null;
  /** A type that gave two answers to one question. */
  unsteady: string | null = null;
  private readonly byConfiguration = new Map<string, { session: Session; digests: Map<string, string> }>();

  /** Returns what takes the reads of a newly configured provider. */
  open(opened: Omit<Session, 'reads'>): (method: string, request: Buffer, answer: Buffer) => void {
    const key = `${opened.source} ${sha256(opened.configure.request)}`;
    const entry = this.byConfiguration.get(key) ?? {
      session: { ...opened, reads: [] as Exchange[] },
      digests: new Map<string, string>(),
    };
    this.byConfiguration.set(key, entry);
    return (method, request, answer) => {
      const question = `${method} ${sha256(request)}`;
      const digest = answerDigest(method, request, answer);
      const earlier = entry.digests.get(question);
      if (earlier === undefined) {
        entry.digests.set(question, digest);
        entry.session.reads.push({ method, request, digest });
      } else if (earlier !== digest) {
        this.unsteady = typeOfRead(request);
      }
    };
  }

  /** In the order configured, so that a provider comes after any that supplies its credentials. */
  sessions(): Session[] {
    return [...this.byConfiguration.values()]
      .map(({ session }) => session)
      .filter(({ reads }) => reads.length > 0);
  }
}
