package dev.bowline.spring.internal;

import com.fasterxml.jackson.databind.Module;
import dev.bowline.core.json.Json;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.BeanFactoryInitializer;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.util.ClassUtils;

/**
 * Installs the application's Jackson modules for payloads, before its other beans are made and until they are destroyed. Boot gives
 * its components and mixins as modules too.
 */
@AutoConfiguration
public final class PayloadAutoConfiguration implements BeanFactoryInitializer<ListableBeanFactory>, DisposableBean {
    private Json.Installation installed = () -> {};

    @Override
    public void initialize(ListableBeanFactory beans) {
        List<Module> modules = new ArrayList<>(
                beans.getBeanProvider(Module.class).orderedStream().toList());
        if (ClassUtils.isPresent(
                "tools.jackson.databind.JacksonModule", getClass().getClassLoader())) {
            modules.add(Jackson3Bridge.over(beans));
        }
        installed = Json.install(modules);
    }

    @Override
    public void destroy() {
        installed.close();
    }
}
