export const TRANSFERS = 'select 1';
