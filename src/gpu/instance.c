// The Vulkan loader, the instance and the validation layer.
#include "gpu/device.h"

#include <stdio.h>

#define NO_DRIVER                                                                                  \
    "no Vulkan 1.2 driver was found: install your GPU's, or a software one such as Mesa's "        \
    "lavapipe (mesa-vulkan-drivers)"

karst_result karst_gpu_check(VkResult result, const char *action) {
    switch (result) {
    case VK_SUCCESS:
        return KARST_OK;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return FAIL(KARST_ERROR_MEMORY, "could not %s: out of memory", action);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return FAIL(KARST_ERROR_MEMORY, "could not %s: out of GPU memory", action);
    case VK_ERROR_DEVICE_LOST:
        return FAIL(KARST_ERROR_DEVICE, "could not %s: the GPU was lost", action);
    case VK_ERROR_SURFACE_LOST_KHR:
        return FAIL(KARST_ERROR_DEVICE, "could not %s: the window's surface was lost", action);
    case VK_ERROR_NATIVE_WINDOW_IN_USE_KHR:
        return FAIL(KARST_ERROR_BUSY, "could not %s: something else draws to the window", action);
    default:
        return FAIL(KARST_ERROR_DEVICE, "could not %s: Vulkan error %d", action, (int)result);
    }
}

static VKAPI_ATTR VkBool32 VKAPI_CALL keep_complaint(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity;
    (void)types;
    karst_gpu *gpu = user;
    if (counter_add(&gpu->complaints, 1) == 0) {
        // The rule's name is what one looks up, and newer layers leave it out of the text.
        (void)snprintf(gpu->first_complaint, sizeof gpu->first_complaint, "%s: %s",
                       data->pMessageIdName ? data->pMessageIdName : "unnamed", data->pMessage);
    }
    return VK_FALSE;
}

karst_result karst_gpu_check_validation(karst_gpu *gpu) {
    if (counter_get(&gpu->complaints) > 0) {
        return FAIL(KARST_ERROR_DEVICE, "Vulkan validation: %s", gpu->first_complaint);
    }
    return KARST_OK;
}

static karst_result listen_to_validation(karst_gpu *gpu) {
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = keep_complaint,
        .pUserData = gpu,
    };
    return karst_gpu_check(
        vkCreateDebugUtilsMessengerEXT(gpu->instance, &info, NULL, &gpu->messenger),
        "listen to the validation layer");
}

static VkResult create_instance(bool validate, const karst_window_desc *surface,
                                VkInstance *instance) {
    static const char *const layers[] = {"VK_LAYER_KHRONOS_validation"};
    const char *extensions[KARST_MAX_WINDOW_EXTENSIONS + 2];
    uint32_t count = 0;
    for (; count < surface->extension_count; count++) {
        extensions[count] = surface->extensions[count];
    }
    if (validate) {
        extensions[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        extensions[count++] = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    }
    static const VkValidationFeatureEnableEXT synchronisation =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    VkValidationFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures = &synchronisation,
    };
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pEngineName = "Karst",
        .apiVersion = VK_API_VERSION_1_2,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &features : NULL,
        .pApplicationInfo = &application,
        .enabledLayerCount = validate ? COUNT_OF(layers) : 0,
        .ppEnabledLayerNames = layers,
        .enabledExtensionCount = count,
        .ppEnabledExtensionNames = extensions,
    };
    return vkCreateInstance(&info, NULL, instance);
}

karst_result karst_gpu_load(PFN_vkGetInstanceProcAddr loader) {
    if (loader) {
        volkInitializeCustom(loader);
    } else if (volkInitialize() != VK_SUCCESS) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the Vulkan loader is missing, and so " NO_DRIVER);
    }
    return KARST_OK;
}

static karst_result refuse_extensions(const karst_window_desc *surface) {
    karst_set_error("no Vulkan driver has all the extensions that the window needs:");
    for (uint32_t i = 0; i < surface->extension_count; i++) {
        karst_set_error("%s %s", karst_last_error(), surface->extensions[i]);
    }
    return KARST_ERROR_UNSUPPORTED;
}

karst_result karst_gpu_instance_init(karst_gpu *gpu, bool validate,
                                     const karst_window_desc *surface) {
    TRY(karst_gpu_load(NULL));
    gpu->loader = vkGetInstanceProcAddr;
    VkInstance instance = VK_NULL_HANDLE;
    VkResult result = create_instance(validate, surface, &instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
        return FAIL(KARST_ERROR_UNSUPPORTED, NO_DRIVER);
    }
    if (result == VK_ERROR_LAYER_NOT_PRESENT) {
        return FAIL(KARST_ERROR_UNSUPPORTED, "the Vulkan validation layer is not installed");
    }
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && surface->extension_count > 0) {
        return refuse_extensions(surface);
    }
    TRY_VULKAN(result, "start Vulkan");
    gpu->instance = instance;
    volkLoadInstanceOnly(instance);

    uint32_t devices = 0;
    if (vkEnumeratePhysicalDevices(instance, &devices, NULL) != VK_SUCCESS || devices == 0) {
        return FAIL(KARST_ERROR_UNSUPPORTED, NO_DRIVER);
    }
    return validate ? listen_to_validation(gpu) : KARST_OK;
}

void karst_gpu_instance_release(karst_gpu *gpu) {
    if (!gpu->instance) {
        return;
    }
    // volk keeps one set of instance functions, which another instance may have replaced.
    volkInitializeCustom(gpu->loader);
    volkLoadInstanceOnly(gpu->instance);
    if (gpu->display.surface) {
        vkDestroySurfaceKHR(gpu->instance, gpu->display.surface, NULL);
    }
    if (gpu->messenger) {
        vkDestroyDebugUtilsMessengerEXT(gpu->instance, gpu->messenger, NULL);
    }
    vkDestroyInstance(gpu->instance, NULL);
}
