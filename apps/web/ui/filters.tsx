import { Button, ComboboxPopover, Group, TextInput } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import { IconChevronDown, IconFilterOff, IconSearch, IconX } from '@tabler/icons-react';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { Empty } from './states.tsx';
import { useUrlState } from './url-state.ts';

const TYPING_PAUSE_MS = 200;
const SEARCHABLE_FROM = 12;

interface Option {
  value: string;
  label: string;
}

interface Filters {
  active: boolean;
  clear: () => void;
}

export function optionsOf(labelled: Record<string, { label: string }>): Option[] {
  return Object.entries(labelled).map(([value, { label }]) => ({ value, label }));
}

export function FilterBar({ filters, children }: { filters: Filters; children: ReactNode }): ReactNode {
  return (
    <Group component="search" gap={8}>
      {children}
      {filters.active && (
        <Button variant="subtle" color="gray" onClick={filters.clear}>
          Clear
        </Button>
      )}
    </Group>
  );
}

export function SearchFilter({ name = 'search', label }: { name?: string; label: string }): ReactNode {
  const { values, set } = useUrlState(name);
  const inAddress = values[name] ?? '';
  // The address follows the typing after a pause, and rules again once the box is left.
  const [typed, setTyped] = useState<string | null>(null);
  const apply = useDebouncedCallback((text: string) => set({ [name]: text.trim() }), TYPING_PAUSE_MS);
  return (
    <TextInput
      type="search"
      size="xs"
      flex="1 1 200px"
      maw={320}
      maxLength={200}
      aria-label={label}
      placeholder={label}
      leftSection={<IconSearch size={14} aria-hidden />}
      value={typed ?? inAddress}
      onChange={({ currentTarget }) => {
        setTyped(currentTarget.value);
        apply(currentTarget.value);
      }}
      onBlur={() => {
        apply.flush();
        setTyped(null);
      }}
    />
  );
}

interface ChoiceFilterProps {
  name: string;
  label: string;
  options: (Option | string)[] | undefined;
  single?: boolean;
}

export function ChoiceFilter({ name, label, options = [], single }: ChoiceFilterProps): ReactNode {
  const { values, set } = useUrlState(name);
  const chosen = values[name]?.split(',') ?? [];
  const data = options.map((option) =>
    typeof option === 'string' ? { value: option, label: option } : option,
  );
  if (data.length === 0 && chosen.length === 0) return null;
  const labels = chosen.map((one) => data.find(({ value }) => value === one)?.label ?? one);
  const [first] = labels;
  return (
    <ComboboxPopover
      multiple={!single}
      data={data}
      value={single ? (chosen[0] ?? null) : chosen}
      onChange={(value) => set({ [name]: [value ?? []].flat().join(',') })}
      searchable={data.length >= SEARCHABLE_FROM}
      nothingFoundMessage="No match"
      maxDropdownHeight={340}
      withAlignedLabels
      attributes={{ options: { 'aria-label': label } }}
      comboboxProps={{ width: 250, position: 'bottom-start', shadow: 'md', keepMounted: false }}
    >
      <ComboboxPopover.Target>
        <Button
          aria-label={chosen.length > 0 ? `${label}: ${labels.join(', ')}` : label}
          variant={first ? 'light' : 'default'}
          rightSection={<IconChevronDown size={13} aria-hidden />}
        >
          {first ? `${label}: ${first}` : label}
          {chosen.length > 1 && ` +${chosen.length - 1}`}
        </Button>
      </ComboboxPopover.Target>
    </ComboboxPopover>
  );
}

/** A filter that only a link sets. It shows while it applies, and a click removes it. */
export function LinkedFilter({ name, children }: { name: string; children: ReactNode }): ReactNode {
  const { active, clear } = useUrlState(name);
  return (
    active && (
      <Button variant="light" rightSection={<IconX size={13} aria-label="Remove" />} onClick={clear}>
        {children}
      </Button>
    )
  );
}

export function NoMatch({ filters }: { filters: Filters }): ReactNode {
  return (
    <Empty
      title="Nothing matches these filters"
      icon={IconFilterOff}
      action={<Button onClick={filters.clear}>Clear filters</Button>}
    >
      Loosen them, or clear them to see everything.
    </Empty>
  );
}

/** An empty list is good news only while no filter is set. */
export function EmptyOrNoMatch({
  filters,
  ...empty
}: ComponentProps<typeof Empty> & { filters: Filters }): ReactNode {
  return filters.active ? <NoMatch filters={filters} /> : <Empty {...empty} />;
}
