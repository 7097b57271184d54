/** Annotations and labels that controllers and deployment tools write. `*` stands for anything. */
const MARKS = `
  deployment.kubernetes.io/* deprecated.daemonset.template.generation pv.kubernetes.io/* volume.kubernetes.io/*
  volume.beta.kubernetes.io/storage-provisioner batch.kubernetes.io/* controller-uid job-name
  autoscaling.alpha.kubernetes.io/* control-plane.alpha.kubernetes.io/* endpoints.kubernetes.io/*
  kubernetes.io/metadata.name kubernetes.io/service-account.uid kubernetes.io/legacy-token-* kubernetes.io/change-cause
  kubectl.kubernetes.io/last-applied-configuration kubectl.kubernetes.io/restartedAt ingress.kubernetes.io/backends
  ingress.kubernetes.io/*-rule ingress.kubernetes.io/*-proxy ingress.kubernetes.io/url-map ingress.kubernetes.io/ssl-cert
  app.kubernetes.io/managed-by app.kubernetes.io/instance meta.helm.sh/* helm.sh/chart
  argocd.argoproj.io/tracking-id argocd.argoproj.io/instance *.toolkit.fluxcd.io/name *.toolkit.fluxcd.io/namespace
  kapp.k14s.io/* cattle.io/* *.cattle.io/* objectset.rio.cattle.io/* openshift.io/sa.scc.* olm.* operators.coreos.com/*
  cloud.google.com/neg autopilot.gke.io/* networking.gke.io/target-pool networking.gke.io/backend-service
  service.kubernetes.io/*-rule* service.kubernetes.io/backend-service service.kubernetes.io/healthcheck
  kubernetes.azure.com/* kubernetes.digitalocean.com/load-balancer-id metallb.*/ip-allocated-from-pool
  cert-manager.io/alt-names cert-manager.io/certificate-* cert-manager.io/common-name cert-manager.io/ip-sans
  cert-manager.io/uri-sans cert-manager.io/issuer-* cert-manager.io/subject-* controller.cert-manager.io/* reloader.stakater.com/last-*
  scaledobject.keda.sh/name cni.projectcalico.org/* k8s.v1.cni.cncf.io/network-status velero.io/*-name
  policies.kyverno.io/* generate.kyverno.io/* reconcile.external-secrets.io/* vpaUpdates vpaObservedContainers
  *hnc.x-k8s.io/* applyset.kubernetes.io/* config.k8s.io/owning-inventory configsync.gke.io/* configmanagement.gke.io/*
  capsule.clastix.io/tenant kubed.appscode.com/origin* reflector.v1.k8s.emberstack.com/reflected-* rollout.argoproj.io/*
  rollouts-pod-template-hash pod-template-hash statefulset.kubernetes.io/pod-name k8s.ovn.org/* cnrm.cloud.google.com/*-id
  service.*.openshift.io/serving-cert-signed-by openshift.io/internal-registry-pull-secret-ref topology.istio.io/*
  security.openshift.io/MinimallySufficientPodSecurityStandard sealedsecrets.bitnami.com/managed downscaler/original-*
  k8slens-edit-resource-version argocd.argoproj.io/refresh notified.notifications.argoproj.io reconcile.fluxcd.io/*
  karpenter.sh/*hash*
  linkerd.io/created-by linkerd.io/proxy-version
  replicator.v1.mittwald.de/replicated-* endpointslice.kubernetes.io/managed-by
`;
const KNOWN = new RegExp(
  `^(?:${MARKS.trim().replaceAll('.', '\\.').replaceAll('*', '.*').split(/\s+/).join('|')})$`,
);

/** Under any tool's own domain, a name that records something and asks for nothing. */
const RECORD =
  /^[^/]+\/(?:.*[.-])?(?:status|revision|generation|checksum|hash|leader|timestamp|uid|heartbeat|(?:last|observed)[.-].*|\w+ed-?at)$|^checksum\//i;

export function isControllerMark(key: string): boolean {
  return KNOWN.test(key) || RECORD.test(key);
}
