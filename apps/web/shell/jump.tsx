import { Combobox, Modal, TextInput, useCombobox } from '@mantine/core';
import { IconSearch } from '@tabler/icons-react';
import { useEffect, useState, type ReactNode } from 'react';
import { useNavigate } from 'react-router';
import { useDestinations } from './destinations.tsx';
import css from './jump.module.css';

function Search({ close }: { close: () => void }): ReactNode {
  const navigate = useNavigate();
  const combobox = useCombobox({ opened: true });
  const [typed, setTyped] = useState('');
  const { destinations, otherwise } = useDestinations(typed.trim());
  const { selectFirstOption } = combobox;
  const shown = destinations.map(({ to }) => to).join();
  useEffect(() => void selectFirstOption(), [shown, selectFirstOption]);

  function go(to: string): void {
    close();
    void navigate(to);
  }

  return (
    <Combobox store={combobox} onOptionSubmit={go}>
      <Combobox.EventsTarget withExpandedAttribute>
        <TextInput
          data-autofocus
          className={css.search}
          variant="unstyled"
          size="md"
          maxLength={200}
          aria-label="Jump to"
          placeholder="Jump to a section, workspace or resource…"
          leftSection={<IconSearch size={17} aria-hidden />}
          value={typed}
          onChange={({ currentTarget }) => setTyped(currentTarget.value)}
          onKeyDown={({ key }) => key === 'Escape' && close()}
        />
      </Combobox.EventsTarget>
      <Combobox.Options className={css.options} aria-label="Destinations">
        {destinations.map(({ to, icon: Shape, label, within, aside }) => (
          <Combobox.Option key={to} value={to} className={css.option}>
            <Shape size={16} className="muted" aria-hidden />
            <span className="truncate">
              {label} <span className="muted">{within}</span>
            </span>
            {aside}
          </Combobox.Option>
        ))}
      </Combobox.Options>
      {destinations.length === 0 && <output className={css.none}>{otherwise}</output>}
    </Combobox>
  );
}

export function Jump({ opened, close }: { opened: boolean; close: () => void }): ReactNode {
  return (
    <Modal
      opened={opened}
      onClose={close}
      size={620}
      padding={0}
      yOffset="12dvh"
      withCloseButton={false}
      transitionProps={{ duration: 0 }}
      attributes={{ content: { 'aria-label': 'Jump to' } }}
    >
      <Search close={close} />
    </Modal>
  );
}
