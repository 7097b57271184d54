import { Button, DownloadTrigger } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { IconCheck, IconCopy, IconDownload } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import css from './code.module.css';

const QUIET = { variant: 'subtle', color: 'gray', size: 'compact-xs' };

function Copy({ text }: { text: string }): ReactNode {
  const { copy, copied, error } = useClipboard();
  const Shape = copied ? IconCheck : IconCopy;
  return (
    <Button
      {...QUIET}
      leftSection={<Shape size={13} aria-hidden />}
      onClick={() => copy(text)}
      aria-live="polite"
    >
      {/* Browsers keep the clipboard from pages served without HTTPS. */}
      {error && 'Select the text to copy it'}
      {!error && (copied ? 'Copied' : 'Copy')}
    </Button>
  );
}

function PatchLine({ line }: { line: string }): ReactNode {
  const tone = { '+': 'success', '-': 'danger', '@': 'neutral', '=': 'neutral' }[line.charAt(0)];
  return <span className={tone && 'toned'} data-tone={tone}>{`${line}\n`}</span>;
}

interface CodeBlockProps {
  /** Where the text belongs, or what it is. */
  label: string;
  /** Offers the text as a file of this name. */
  download?: string;
  children: string;
}

export function CodeBlock({ label, download, children }: CodeBlockProps): ReactNode {
  return (
    <div className={css.block}>
      <div className={css.bar}>
        <code>{label}</code>
        {download && (
          <DownloadTrigger data={children} fileName={download}>
            {(file) => (
              <Button {...QUIET} leftSection={<IconDownload size={13} aria-hidden />} onClick={file.download}>
                Download
              </Button>
            )}
          </DownloadTrigger>
        )}
        <Copy text={children} />
      </div>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it */}
      <pre className={css.text} tabIndex={0}>
        {download?.endsWith('.patch')
          ? children
              .trimEnd()
              .split('\n')
              .map((line, index) => <PatchLine key={index} line={line} />)
          : children}
      </pre>
    </div>
  );
}
