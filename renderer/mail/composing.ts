import type { KeyboardEvent } from 'react';
import { useHost } from '../connection/queries.ts';
import { useMayManage } from '../connection/rights.ts';
import { startUploads } from '../files/uploads.ts';
import { attachToDraft } from './drafts.ts';

/** Uploads files and attaches them to a draft. Undefined for a session that may not upload. */
export function useAttach(place: string): ((files: File[]) => void) | undefined {
  const workspace = useHost('GET /api/self', {}).data?.instance_id;
  if (!useMayManage() || workspace === undefined) return undefined;
  return (files) => startUploads(files, { place, workspace, onStored: (file) => attachToDraft(place, file) });
}

export function isSendShortcut(event: KeyboardEvent): boolean {
  return event.key === 'Enter' && (event.ctrlKey || event.metaKey) && !event.nativeEvent.isComposing;
}
