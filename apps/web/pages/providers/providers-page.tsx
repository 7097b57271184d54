import type { ReactNode } from 'react';
import { Columns, Page } from '../../ui/page.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { useUrlChoice } from '../../ui/url-state.ts';
import { CanariesPanel, NewCanaryDialog } from './canaries.tsx';
import { ExposuresTab } from './exposures.tsx';
import { HoldsTab, NewHoldDialog } from './holds.tsx';
import { MatrixTab } from './matrix.tsx';
import { NewPinDialog, PinsTab } from './pins.tsx';
import { ShiftsPanel } from './shifts.tsx';
import { VersionSpread } from './spread.tsx';

const TABS = {
  shifts: {
    label: 'Shifts and canaries',
    content: (
      <Columns aside={<VersionSpread />}>
        <ShiftsPanel />
        <CanariesPanel />
      </Columns>
    ),
  },
  matrix: { label: 'Matrix', content: <MatrixTab /> },
  holds: { label: 'Holds', content: <HoldsTab /> },
  pins: { label: 'Pins', content: <PinsTab /> },
  exposures: { label: 'How versions get in', content: <ExposuresTab /> },
};

export default function ProvidersPage(): ReactNode {
  return (
    <Page
      title="Providers"
      about="Which versions run where, and what a new one does"
      actions={
        <>
          <NewCanaryDialog />
          <NewPinDialog />
          <NewHoldDialog />
        </>
      }
    >
      <Tabs name="tab" label="Views" choices={TABS} />
      {TABS[useUrlChoice('tab', TABS)].content}
    </Page>
  );
}
