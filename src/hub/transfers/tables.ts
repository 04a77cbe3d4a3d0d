import type { TransferState } from '../../protocol/transfers.ts';

export interface TransferTables {
  transfers: {
    id: string;
    owner: string;
    source: string;
    target: string;
    path: string;
    /** As the pump left it. While a device is offline, people are shown `waiting` instead. */
    state: TransferState;
    reason: string | null;
    size: number | null;
    stamp: string | null;
    bytes: number;
    rate: number | null;
    /** Once it is set the file may have landed, so the transfer cannot be cancelled, and needs its source no more. */
    sha256: string | null;
    landedAt: string | null;
    createdAt: number;
    movedAt: number;
    endedAt: number | null;
    /** When the receiver removed what it kept for the transfer. */
    clearedAt: number | null;
  };
}
