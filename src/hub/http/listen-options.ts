/** Who does TLS: nobody (on loopback), a proxy in front, or the hub, with a certificate of its own or a given one. */
export type TlsSource = { kind: 'none' | 'proxy' | 'own' } | { kind: 'given'; cert: string; key: string };

export interface ListenOptions {
  host: string;
  /** An origin. */
  publicUrl?: string;
  tls: TlsSource;
  /** Beyond loopback, it announces itself by mDNS and can look for other hubs. */
  mdns?: boolean;
}
