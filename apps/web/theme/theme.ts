import { createTheme, type CSSVariablesResolver } from '@mantine/core';

// Components are named by string, so that the theme does not pull them into the first load.
const COMPACT = { defaultProps: { size: 'sm' } };

export const theme = createTheme({
  fontFamily: 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, sans-serif',
  fontFamilyMonospace:
    'ui-monospace, "SF Mono", "JetBrains Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace',
  fontSizes: { xs: '0.75rem', sm: '0.8125rem', md: '0.875rem', lg: '1rem', xl: '1.25rem' },
  defaultRadius: 6,
  cursorType: 'pointer',
  respectReducedMotion: true,
  primaryColor: 'brand',
  primaryShade: 6,
  colors: {
    brand: [
      '#eef0ff',
      '#dcdffc',
      '#bcc1f7',
      '#a0a6ff',
      '#8087ec',
      '#666de0',
      '#4f56d3',
      '#4349bd',
      '#383da3',
      '#2d3185',
    ],
    dark: [
      '#e6e7ec',
      '#c3c7d2',
      '#9aa0b0',
      '#6b7182',
      '#363a46',
      '#262932',
      '#1c1e25',
      '#16181e',
      '#121318',
      '#0e0f13',
    ],
  },
  components: {
    Button: { defaultProps: { size: 'xs', variant: 'default', fw: 500 } },
    Checkbox: { defaultProps: { size: 'xs', radius: 'sm' } },
    Input: COMPACT,
    Menu: { defaultProps: { shadow: 'md', position: 'bottom-end', withInitialFocusPlaceholder: false } },
    Modal: {
      defaultProps: {
        radius: 'md',
        overlayProps: { backgroundOpacity: 0.4 },
        closeButtonProps: { 'aria-label': 'Close' },
        transitionProps: { duration: 100 },
      },
    },
  },
});

const SHARED = {
  '--mantine-color-text': 'var(--text)',
  '--mantine-color-dimmed': 'var(--muted)',
  '--mantine-color-placeholder': 'var(--muted)',
  '--mantine-color-default-color': 'var(--text)',
  '--mantine-color-default-border': 'var(--line-strong)',
  '--mantine-color-error': 'var(--danger)',
  '--mantine-color-red-filled': '#c62f3a',
  '--mantine-color-red-filled-hover': '#b02530',
};

export const themeVariables: CSSVariablesResolver = () => ({ variables: {}, light: SHARED, dark: SHARED });
