import type { Workspace } from '#config/workspace';
import { groupBy } from '#util/collections';
import { placeOf } from '../inputs/place.ts';
import { asPlannedHere, PlansRemotely } from './remote.ts';
import { Repository, topOf, type FixOptions, type ProvenFix } from './repository.ts';

/** Plans each workspace's own code once, however many patches are proven against it. */
export class Prover {
  private readonly repositories = new Map<string, Repository>();

  constructor(private readonly options: FixOptions) {}

  /** One patch for each repository that these workspaces are in. */
  async prove(targets: Workspace[]): Promise<ProvenFix[]> {
    const remote = await Promise.all(targets.map((workspace) => this.leftToHcp(workspace)));
    const groups = groupBy(
      targets.filter((_, at) => !remote[at]),
      topOf,
    );
    const fixes: ProvenFix[] = [];
    for (const own of groups.values()) {
      const place = placeOf({ ...(own[0] as Workspace), path: '.' });
      const repository = this.repositories.get(place.boundary) ?? new Repository(place, this.options);
      this.repositories.set(place.boundary, repository);
      fixes.push(await repository.fix(own));
    }
    return [...fixes, ...remote.filter((one) => one !== null)];
  }

  /** Null where it can be planned here. Otherwise what its last scan found is left out. */
  private async leftToHcp(workspace: Workspace): Promise<ProvenFix | null> {
    const { options } = this;
    const fault = await asPlannedHere(workspace, options).catch((error: unknown) => error);
    if (!(fault instanceof PlansRemotely)) return null;
    const previous = await options.previous(workspace);
    const leftOut = (previous?.openFindings ?? [])
      .filter((finding) => options.choose(workspace, finding))
      .map(({ address, cause }) => ({
        workspace: workspace.name,
        address,
        cause,
        reason: `${fault.message} The finding's advice says what to edit.`,
      }));
    const isAdopting = (await options.unmanaged(workspace)).some(({ attachedTo }) => attachedTo === null);
    const nothing = { commit: null, patch: '', files: [], fixed: [], proof: [] };
    return {
      result: { ...nothing, source: workspace.source.name, leftOut, provenAt: new Date().toISOString() },
      ...{ top: '', changes: [], findings: [], chosen: [] },
      problems: previous && !isAdopting ? [] : [`${workspace.name}: ${fault.message}`],
    };
  }
}
