apiVersion: apps/v1
kind: Deployment
metadata:
  name: rasterd
spec:
  selector:
    matchLabels: {app: rasterd}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  template:
    metadata:
      labels: {app: rasterd}
    spec:
      automountServiceAccountToken: false
      # Service links would add RASTERD_PORT and others, which look like settings.
      enableServiceLinks: false
      # Longer than the preStop pause and drain-seconds together.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: rasterd
          image: rasterd
          ports:
            - {name: http, containerPort: 8080}
          env:
            - name: RASTERD_TOKEN
              valueFrom:
                secretKeyRef: {name: rasterd, key: token}
            - name: REDIS_PASSWORD
              valueFrom:
                secretKeyRef: {name: rasterd, key: redis-password}
            - name: RASTERD_REDIS
              value: redis://:$(REDIS_PASSWORD)@rasterd-redis
          # The daemon takes its threads and its memory-limit from these limits.
          resources:
            requests: {cpu: "2", memory: 2Gi}
            limits: {cpu: "2", memory: 2Gi}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          lifecycle:
            # Lets the service stop sending requests before the drain begins.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/rasterd}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: rasterd-data}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rasterd-data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: rasterd
spec:
  selector: {app: rasterd}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: rasterd
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: rasterd}
  minReplicas: 2
  maxReplicas: 16
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 70}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rasterd
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: rasterd}
