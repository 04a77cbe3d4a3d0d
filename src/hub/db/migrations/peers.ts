export const PEERS = 'select 1';
