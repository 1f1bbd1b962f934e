apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rasterd-redis
spec:
  serviceName: rasterd-redis
  selector:
    matchLabels: {app: rasterd-redis}
  template:
    metadata:
      labels: {app: rasterd-redis}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: redis
          image: redis:7
          # A job is on the disk before its 202.
          args: [--appendonly, "yes", --appendfsync, always, --save, "", --maxmemory, 384mb,
                 --requirepass, $(REDIS_PASSWORD)]
          env:
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: rasterd, key: redis-password}
          ports:
            - {name: redis, containerPort: 6379}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          livenessProbe:
            tcpSocket: {port: redis}
          readinessProbe:
            tcpSocket: {port: redis}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: rasterd-redis
spec:
  selector: {app: rasterd-redis}
  ports:
    - {name: redis, port: 6379}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: rasterd-redis
spec:
  podSelector:
    matchLabels: {app: rasterd-redis}
  ingress:
    - from:
        - podSelector:
            matchLabels: {app: rasterd}
