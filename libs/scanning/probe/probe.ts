import { sumBy } from 'es-toolkit';
import type { Finding } from '#contracts/finding';
import { answerDigest } from '#engine/relay/answers';
import type { KnownAnswers } from '#engine/relay/known-answers';
import type { Session } from '#engine/relay/recorder';
import { Disagreement } from '#engine/relay/replay';
import { sha256 } from '#util/digest';
import { messageOf } from '#util/errors';
import type { Attempt, Judgement } from '../attempt.ts';
import type { PreviousScan, Snapshot } from '../outcome.ts';
import type { ScanTarget } from '../prepare/target.ts';
import { PENDING_IMPORT, repeat } from '../plan/judge.ts';
import type { WorkingCopy } from '../prepare/working-copy.ts';
import { askAgain } from './compare.ts';
import { hiddenInput } from './hidden-input.ts';
import { Part } from './part.ts';
import { deleteRecording, loadRecording, packPlanning, saveRecording, type Recording } from './recordings.ts';

const FUTILE_PROBES = 3;

/** Stands in for the engine while a workspace's inputs, and every answer of its providers, stay the same. */
export class Probe {
  private readonly recording: Recording | null;
  private disagreement: string | null = null;
  /** Whether an answer differed, or could not be had. */
  disagreed = false;

  constructor(
    private readonly target: ScanTarget,
    private readonly attempt: Attempt,
    private readonly previous: PreviousScan | null,
  ) {
    const { probe, relay } = attempt.config.scanning;
    this.recording = probe && relay ? loadRecording(attempt.dataDir, target.workspace.id) : null;
  }

  /** The reads that concern `ids`. Null where there are none, or the recording cannot answer for the rest. */
  part(ids: string[]): Part | null {
    const { recording, previous } = this;
    if (!previous || !recording || this.obstacle(recording, previous.snapshot)) return null;
    const part = new Part(recording, ids);
    return part.sessions.length > 0 ? part : null;
  }

  /** The last result again, or null where only the engine can tell. `answers` keeps what was read. */
  async run(answers: KnownAnswers, part?: Part): Promise<Judgement | null> {
    const { recording, target, attempt, previous } = this;
    if (!previous || !recording) return null;
    const sessions = part?.sessions ?? recording.sessions;
    try {
      const obstacle =
        this.obstacle(recording, previous.snapshot) ??
        (await askAgain({ ...recording, sessions }, target, attempt, answers));
      if (obstacle !== null) return this.standAside(obstacle);
    } catch (error) {
      attempt.signal.throwIfAborted();
      this.disagreed = true;
      // A part is read because it is expected to differ, which says nothing against probes.
      if (!part)
        this.disagreement =
          error instanceof Disagreement ? error.message : 'a provider failed without the engine';
      return this.standAside(messageOf(error));
    }
    if (recording.futile && !part) this.save({ ...recording, futile: null });
    attempt.log.write(
      `Probe: all ${countReads(sessions)} reads gave the answers that the last real plan got.`,
    );
    const { result, snapshot } = repeat(target, attempt, previous, 'probe');
    return { result, snapshot: { ...snapshot, probeBlocker: null } };
  }

  /** Keeps the reads behind a real plan's judgement for the next scan, or notes in it why they are of no use. */
  record(copy: WorkingCopy, judgement: Judgement): Judgement {
    const { result, snapshot } = judgement;
    if (!snapshot) return judgement;
    return { result, snapshot: { ...snapshot, probeBlocker: this.keep(copy, snapshot, result.findings) } };
  }

  private obstacle(recording: Recording, snapshot: Snapshot): string | null {
    const { resolveEvery } = this.attempt.config.scanning;
    if (recording.subjectDigest !== this.target.digest)
      return 'the code, variables, environment or state changed';
    if (recording.vouchesFor !== resultDigest(snapshot)) return 'the recording is of another result';
    if ((recording.futile?.count ?? 0) >= FUTILE_PROBES) return 'probes keep disagreeing';
    const stale = snapshot.providers.find(
      ({ resolvedAt }) => resolvedAt && Date.now() - Date.parse(resolvedAt) >= resolveEvery,
    );
    return stale ? `${stale.source} is due to be resolved again` : null;
  }

  private standAside(reason: string): null {
    this.attempt.log.write(`The engine must run: ${reason}.`);
    return null;
  }

  private keep(copy: WorkingCopy, snapshot: Snapshot, findings: Finding[]): string | null {
    const { target, attempt } = this;
    const { reads, modulesIdentity, modulesDigest } = copy;
    const refuse = (blocker: string): string => {
      deleteRecording(attempt.dataDir, target.workspace.id);
      return attempt.log.redact(blocker, 500);
    };
    if (snapshot.probeBlocker === PENDING_IMPORT) return refuse(PENDING_IMPORT);
    if (!attempt.config.scanning.probe) return refuse('The setting scanning.probe is off.');
    if ('blocker' in reads) return refuse(reads.blocker);
    const [asked] = attempt.askedFor;
    if (asked) return refuse(`The code may read ${asked}, which only a plan can tell.`);
    const hidden = hiddenInput(target, copy);
    if (hidden) return refuse(hidden);

    const futile = this.futility(reads, findings);
    const failure = this.save({
      vouchesFor: resultDigest(snapshot),
      subjectDigest: target.digest,
      providers: copy.providers.packages.map(({ source, version, digest }) => ({ source, version, digest })),
      modules: modulesIdentity === null ? null : { identity: modulesIdentity, digest: modulesDigest },
      upstream: copy.upstream.reads,
      sessions: reads.sessions,
      planning: packPlanning(reads.planning),
      futile,
    });
    if (!futile || futile.count < FUTILE_PROBES) return failure;
    return `${FUTILE_PROBES} probes in a row disagreed though the plan found nothing new: ${futile.reason}. Probes resume once two plans get the same answers.`;
  }

  private futility(now: Pick<Recording, 'sessions'>, findings: Finding[]): Recording['futile'] {
    const { recording, disagreement, previous } = this;
    const before = recording?.futile ?? null;
    if (disagreement !== null) {
      const nothingNew = outline(findings) === outline(previous?.openFindings ?? []);
      return nothingNew ? { count: (before?.count ?? 0) + 1, reason: disagreement } : null;
    }
    const steady = before && recording && answersOf(recording) === answersOf(now);
    return steady ? { ...before, count: Math.min(before.count, FUTILE_PROBES - 1) } : before;
  }

  /** Returns why it could not, since that costs only a real plan. */
  private save(recording: Recording): string | null {
    try {
      saveRecording(this.attempt.dataDir, this.target.workspace.id, recording);
      return null;
    } catch (error) {
      return `The recording cannot be kept (${messageOf(error)}). Set DRIFTLINE_KEY_DIR to a folder that Driftline can write.`;
    }
  }
}

/**
 * A stored result holds while a refresh gives what it was made from. A recording names that, not its own
 * scan, so one left by a failed or discarded scan matches no other result, and each worker's matches its own.
 */
function resultDigest({ lastNormalPlan }: Snapshot): string {
  const checks = lastNormalPlan?.failedChecks.map(({ address, messages }) => [address, messages]);
  return sha256(JSON.stringify([lastNormalPlan?.basis, lastNormalPlan?.refreshDigest, checks]));
}

function countReads(sessions: Session[]): number {
  return sumBy(sessions, ({ reads }) => reads.length);
}

function outline(findings: Finding[]): string {
  return findings
    .map(({ address, cause, attributes }) => [address, cause, attributes].join())
    .toSorted()
    .join('\n');
}

function answersOf({ sessions }: Pick<Recording, 'sessions'>): string {
  return sessions
    .flatMap(({ reads, ignoredNames }) =>
      reads.map(({ method, request, answer }) => answerDigest(method, request, answer, ignoredNames)),
    )
    .toSorted()
    .join();
}
