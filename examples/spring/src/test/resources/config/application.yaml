# Tests empty the tables of subscriptions and charges, so they need a database of their own.
spring.datasource.url: jdbc:h2:mem:billing
