import { test } from 'vitest';
import { EVERYDAY_FAULTS, expectToSurvive } from '#test/faults/survive';

test.each(EVERYDAY_FAULTS)('%s loses nothing, doubles nothing and leaves nothing behind', (fault) =>
  expectToSurvive(fault),
);
