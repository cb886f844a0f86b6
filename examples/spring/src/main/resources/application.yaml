server.address: 127.0.0.1

# Both the application's database and the machine's journal are files in this folder.
data: ./bowline-data

spring:
  application.name: billing
  # With a write delay H2 would lose commits in a crash. Spring closes the database, after the machine has stopped.
  datasource.url: jdbc:h2:${data}/application;WRITE_DELAY=0;DB_CLOSE_ON_EXIT=FALSE
  sql.init.mode: always
  mvc.problemdetails.enabled: true

bowline.machines.billing:
  programme: classpath:billing/pipeline.yaml
  data-directory: ${data}
  # A charge that throws is sent three more times, under one idempotency key, within seven hours.
  settings.controllers.charge: { retries: 3, backoff: 1h, backoff-max: 4h }

management:
  endpoints.web.exposure.include: health, metrics
  endpoint.health: { probes.enabled: true, show-details: always }
  tracing.sampling.probability: 1
