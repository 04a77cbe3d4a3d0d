export type PeerTables = Record<never, never>;
