import { Component, type ReactNode } from 'react';
import { Failure } from '../ui/states.tsx';

/** Mostly met after an upgrade, when the server no longer has the files that an open page asks for. */
export class CrashBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
