/** The same provider is published twice, so that both plugin protocols and two providers in one plan can be tried. */
export const PROTOCOLS = { demo: 6, legacy: 5 };
export type ProviderName = keyof typeof PROTOCOLS;

export interface Release {
  /** Reads an instance's `subnet_id` back as an ARN, which forces its replacement. */
  readsSubnetAsArn?: true;
  /** Gives every resource a `region`, under a schema version that older releases cannot read. */
  addsRegion?: true;
  /** Plans a copy of every resource's tags as `tags_all`. */
  addsTagsAll?: true;
  /** Reads a rule's protocol back in capitals. */
  readsProtocolInCapitals?: true;
}

export const RELEASES = {
  '1.0.0': {},
  '1.0.1': {},
  '1.1.0': { readsSubnetAsArn: true },
  '1.1.1': { readsSubnetAsArn: true },
  '1.2.0': {},
  '1.3.0': { readsSubnetAsArn: true, addsTagsAll: true, readsProtocolInCapitals: true },
  '2.0.0': { addsRegion: true },
} satisfies Record<string, Release>;
export type Version = keyof typeof RELEASES;

/** `.test` is reserved, so no registry is ever asked for it. */
export function providerSource(name: ProviderName): string {
  return `driftline.test/examples/${name}`;
}
