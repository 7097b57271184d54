import type { Workspace } from '#config/workspace';
import { groupBy } from '#util/collections';
import { UserError } from '#util/errors';
import { listed } from '#util/wording';
import { placeOf } from '../inputs/place.ts';
import { Repository, topOf, type FixOptions, type ProvenFix } from './repository.ts';

/** Plans each workspace's own code once, however many patches are proven against it. */
export class Prover {
  private readonly repositories = new Map<string, Repository>();

  constructor(private readonly options: FixOptions) {}

  /** One patch for each repository that these workspaces are in. */
  async prove(targets: Workspace[]): Promise<ProvenFix[]> {
    const groups = groupBy(targets, topOf);
    const bare = groups.get(null)?.map(({ name }) => name);
    if (bare)
      throw new UserError(
        `Driftline has no code of ${listed(bare)} to patch. Choose others with --workspace.`,
      );
    const fixes: ProvenFix[] = [];
    for (const own of groups.values()) {
      const place = placeOf({ ...(own[0] as Workspace), path: '.' });
      const repository = this.repositories.get(place.boundary) ?? new Repository(place, this.options);
      this.repositories.set(place.boundary, repository);
      fixes.push(await repository.fix(own));
    }
    return fixes;
  }
}
